#include "tests/support/random.h"

#include <boost/test/unit_test.hpp>
#include <utility>

namespace pullback::test {

// Knuth's linear congruential step, with its weak low bits folded away.
uint64_t Random::Next() {
  if (!script_.empty()) {
    state_ = script_.front();
    script_ = script_.subspan(1);
  }
  state_ = state_ * 6364136223846793005U + 1442695040888963407U;
  const uint64_t mixed = (state_ ^ (state_ >> 32)) * 0xD6E8FEB86659FD93U;
  return mixed ^ (mixed >> 32);
}

int64_t Random::Integer(int64_t low, int64_t high) {
  return low + static_cast<int64_t>(Next() % static_cast<uint64_t>(high - low + 1));
}

double Random::Real(double low, double high) {
  return low + (high - low) * static_cast<double>(Next() >> 11) * 0x1p-53;
}

Array Random::Uniform(const Shape& shape, double low, double high) {
  if (!script_.empty()) return Random(Next()).Uniform(shape, low, high);
  Array array = reference::Zeros(shape);
  for (double& value : array.values) value = Real(low, high);
  return array;
}

Shape Random::Permutation(int64_t size) {
  Shape order;
  for (int64_t i = 0; i < size; ++i) {
    order.push_back(i);
    std::swap(order[i], order[Integer(0, i)]);
  }
  return order;
}

Layout Random::OutputLayout(const Shape& shape) {
  Layout layout;
  if (Chance(0.75)) {
    const Shape order = Permutation(std::ssize(shape));
    const int64_t step = Pick({1, 1, 1, 1, 2, 3});
    const int64_t padding = Pick({0, 0, 0, 1, 7});
    layout = Chance(0.25) ? RowMajor(shape) : Permuted(shape, order, step, padding);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (Chance(0.15)) layout.strides[axis] *= -1;
      if (shape[axis] == 1) layout.strides[axis] = Pick({layout.strides[axis], 0, -1, 1000003});
    }
  }
  layout.offset = Pick({0, 0, 1, 5});
  layout.misalignment = Pick({0, 0, 1, 3});
  return layout;
}

Layout Random::InputLayout(const Shape& shape) {
  Layout layout = OutputLayout(shape);
  for (int64_t& stride : layout.strides) {
    if (Chance(0.07)) stride = 0;
  }
  return layout;
}

LayoutRule Random::OutputLayouts() {
  return [this](const Shape& shape) { return OutputLayout(shape); };
}

LayoutRule Random::InputLayouts() {
  return [this](const Shape& shape) { return InputLayout(shape); };
}

void ForEachSeed(int count, const std::function<void(Random&)>& property) {
  for (int seed = 0; seed < count; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) {
      Random random(seed);
      property(random);
    }
  }
}

}  // namespace pullback::test
