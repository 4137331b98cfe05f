#include "tests/support/layout.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace pullback::test {
namespace {

Shape AxesInOrder(const Shape& shape) {
  Shape order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

}  // namespace

Layout Permuted(const Shape& shape, const Shape& order, int64_t step, int64_t padding) {
  Shape strides(shape.size());
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    strides.at(*axis) = step;
    step = step * std::max<int64_t>(shape[*axis], 1) + padding;
  }
  return {strides};
}

Layout RowMajor(const Shape& shape) { return Permuted(shape, AxesInOrder(shape)); }

Layout Transposed(const Shape& shape) {
  Shape order = AxesInOrder(shape);
  if (order.size() >= 2) std::swap(order[order.size() - 2], order.back());
  return Permuted(shape, order);
}

Layout Gapped(const Shape& shape) { return Permuted(shape, AxesInOrder(shape), 3, 2); }

Layout Reversed(const Shape& shape) {
  Layout layout = RowMajor(shape);
  for (int64_t& stride : layout.strides) stride = -stride;
  return layout;
}

Layout Broadcast(const Shape& shape, int axis) {
  Shape stored = shape;
  stored.at(axis) = 1;
  Layout layout = RowMajor(stored);
  layout.strides[axis] = 0;
  return layout;
}

std::string ToString(const Shape& shape) {
  std::string text = "[";
  for (const int64_t size : shape) {
    if (text.size() > 1) text += ", ";
    text += std::to_string(size);
  }
  return text + "]";
}

}  // namespace pullback::test
