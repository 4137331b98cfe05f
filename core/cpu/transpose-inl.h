// Transposes in registers, for lanes of any type. A block is 16 bytes of a vector: shuffles are
// cheapest within one, so each block is transposed first and whole blocks trade places after.
#if defined(PULLBACK_CORE_CPU_TRANSPOSE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef PULLBACK_CORE_CPU_TRANSPOSE_INL_H_
#undef PULLBACK_CORE_CPU_TRANSPOSE_INL_H_
#else
#define PULLBACK_CORE_CPU_TRANSPOSE_INL_H_
#endif

#include <hwy/highway.h>

#include <cstddef>

#include "core/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pullback::cpu::HWY_NAMESPACE {

// Transposes each square that the same block of 16 / sizeof(lane) consecutive rows makes up.
template <class D>
HWY_INLINE void TransposeWithinBlocks(D d, hn::Vec<D>* rows) {
  constexpr size_t kSide = 16 / sizeof(hn::TFromD<D>);
  // A perfect shuffle rotates the bits of (row, column) by one, so log2(side) of them swap the two.
  HWY_UNROLL(4)
  for (size_t done = 1; done < kSide; done *= 2) {
    hn::Vec<D> shuffled[kSide];
    HWY_UNROLL(8)
    for (size_t i = 0; i < kSide / 2; ++i) {
      shuffled[2 * i] = hn::InterleaveLower(d, rows[i], rows[i + kSide / 2]);
      shuffled[2 * i + 1] = hn::InterleaveUpper(d, rows[i], rows[i + kSide / 2]);
    }
    HWY_UNROLL(16)
    for (size_t i = 0; i < kSide; ++i) rows[i] = shuffled[i];
  }
}

// Lane j of rows[i] trades places with lane i of rows[j]. For vectors of at least one block.
template <class D>
HWY_INLINE void TransposeSquare(D d, hn::Vec<D> (&rows)[hn::MaxLanes(D())]) {
  constexpr size_t kRows = hn::MaxLanes(D());
  constexpr size_t kSide = 16 / sizeof(hn::TFromD<D>);
  HWY_UNROLL(4)
  for (size_t i = 0; i < kRows; i += kSide) TransposeWithinBlocks(d, rows + i);
  if constexpr (kRows >= 2 * kSide) {
    HWY_UNROLL(8)
    for (size_t i = 0; i < kRows / 2; ++i) {
      const auto upper = hn::ConcatUpperUpper(d, rows[i + kRows / 2], rows[i]);
      rows[i] = hn::ConcatLowerLower(d, rows[i + kRows / 2], rows[i]);
      rows[i + kRows / 2] = upper;
    }
  }
  if constexpr (kRows == 4 * kSide) {
    HWY_UNROLL(8)
    for (size_t pair = 0; pair < kRows / 2; ++pair) {
      const size_t i = pair / kSide * 2 * kSide + pair % kSide;
      const auto odd = hn::OddEvenBlocks(rows[i + kSide], hn::SwapAdjacentBlocks(rows[i]));
      rows[i] = hn::OddEvenBlocks(hn::SwapAdjacentBlocks(rows[i + kSide]), rows[i]);
      rows[i + kSide] = odd;
    }
  }
}

}  // namespace pullback::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // PULLBACK_CORE_CPU_TRANSPOSE_INL_H_
