// Integer arithmetic for sizes.
#ifndef PULLBACK_CORE_TENSOR_INTEGERS_H_
#define PULLBACK_CORE_TENSOR_INTEGERS_H_

#include <algorithm>
#include <cstdint>

#include "core/tensor/error.h"

namespace pullback {

constexpr int64_t CeilDiv(int64_t n, int64_t d) { return n / d + (n % d != 0 ? 1 : 0); }
constexpr int64_t RoundUp(int64_t n, int64_t multiple) { return CeilDiv(n, multiple) * multiple; }

// These refuse the argument whose size they compute when it overflows.
inline int64_t CheckedAdd(int64_t a, int64_t b, Name name) {
  int64_t sum = 0;
  Require(!__builtin_add_overflow(a, b, &sum), name, " is too large: its size overflows int64");
  return sum;
}

inline int64_t CheckedMul(int64_t a, int64_t b, Name name) {
  int64_t product = 0;
  Require(!__builtin_mul_overflow(a, b, &product), name, " is too large: its size overflows int64");
  return product;
}

// The half-open interval [begin, end).
struct Range {
  int64_t begin;
  int64_t end;
  static constexpr Range Of(int64_t begin, int64_t size) { return {begin, begin + size}; }
  int64_t size() const { return end - begin; }
};

// Part `index` of [0, n) cut into `parts`, as evenly as cuts at multiples of `grain` allow.
constexpr Range Part(int64_t n, int64_t parts, int64_t index, int64_t grain = 1) {
  if (parts == 1) return {0, n};
  const int64_t grains = CeilDiv(n, grain);
  const auto cut = [&](int64_t i) {
    const int64_t longer_parts = grains % parts;
    const int64_t before = grains / parts * i + (i < longer_parts ? i : longer_parts);
    return before == grains ? n : before * grain;
  };
  return {cut(index), cut(index + 1)};
}

// Like Part, but each cut is the nearest to even, so that a short last grain counts for what it is.
constexpr Range EvenPart(int64_t n, int64_t parts, int64_t index, int64_t grain) {
  if (parts == 1) return {0, n};
  const auto cut = [&](int64_t i) {
    return i == parts ? n : std::min(n, (Part(n, parts, i).begin + grain / 2) / grain * grain);
  };
  return {cut(index), cut(index + 1)};
}
constexpr int64_t LargestEvenPart(int64_t n, int64_t parts, int64_t grain) {
  return std::min(n, CeilDiv(n, parts) + grain);
}

}  // namespace pullback

#endif  // PULLBACK_CORE_TENSOR_INTEGERS_H_
