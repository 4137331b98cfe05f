// Seeded values and layouts, the same on every platform.
#ifndef PULLBACK_TESTS_SUPPORT_RANDOM_H_
#define PULLBACK_TESTS_SUPPORT_RANDOM_H_

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>

#include "tests/support/layout.h"

namespace pullback::test {

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}
  // For a fuzzer: while they last, each of these bytes decides one draw. An array is one draw.
  explicit Random(std::span<const uint8_t> script) : script_(script) {}

  // Both ends are included.
  int64_t Integer(int64_t low, int64_t high);
  double Real(double low, double high);
  bool Chance(double probability) { return Real(0, 1) < probability; }
  Array Uniform(const Shape& shape, double low = -1, double high = 1);
  Shape Permutation(int64_t size);

  template <class Container = std::initializer_list<int64_t>>
  auto Pick(const Container& choices) {
    return *(choices.begin() + Integer(0, static_cast<int64_t>(choices.size()) - 1));
  }

  // NULL, permuted, gapped or negative strides, any stride on an axis of size 1, a byte offset and
  // element alignment only, mixed freely.
  Layout OutputLayout(const Shape& shape);
  // The same, and now and then a stride of 0.
  Layout InputLayout(const Shape& shape);
  // The two as rules, which must not outlive this object.
  LayoutRule OutputLayouts();
  LayoutRule InputLayouts();

 private:
  uint64_t Next();

  uint64_t state_ = 0;
  std::span<const uint8_t> script_;
};

// Runs a property with each of the seeds 0 to count - 1. A failure prints its seed.
void ForEachSeed(int count, const std::function<void(Random&)>& property);

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_SUPPORT_RANDOM_H_
