#include "core/cpu/gemm/kernels.h"
#include "core/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/gemm/pairs.cc"
#include <hwy/foreach_target.h>

#include "core/cpu/gemm/outer-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pullback::cpu::HWY_NAMESPACE {

#if HWY_TARGET == HWY_AVX3

// Highway has this instruction only in a target of its own, which would double the AVX-512 code.
struct Pairs : Floats<float> {
  template <class V>
  static HWY_INLINE V MulAdd(V a, V b, V sum) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
  }
};

void PairRow(int64_t k, const float* from, float* to) {
  const hn::ScalableTag<float> d;
  ForEachVector(d, k, [&](int64_t i, auto lanes) HWY_ATTR {
    Write(Read(d, from + i, lanes), d, reinterpret_cast<BFloat16*>(to) + i);
  });
}

void PairPanel(int64_t k, const float* from, float* to) {
  constexpr int64_t kWidth = kPanelVectors * kLanes<float>;
  const hn::ScalableTag<float> d;
  const hn::RebindToUnsigned<decltype(d)> bits;
  const auto upper_half = [&](int64_t row, int64_t column) HWY_ATTR {
    return hn::BitCast(bits, Widen(d, Narrow<BFloat16>(Read(d, from + row * kWidth + column))));
  };
  for (int64_t row = 0; row < k; row += 2) {
    for (int64_t column = 0; column < kWidth; column += kLanes<float>) {
      const auto first = hn::ShiftRight<16>(upper_half(row, column));
      const auto second = row + 1 < k ? upper_half(row + 1, column) : hn::Zero(bits);
      Write(hn::BitCast(d, hn::Or(first, second)), d, to + row / 2 * kWidth + column);
    }
  }
}

constexpr PairKernels kPairKernels{&PairRow, &PairPanel, &Outer<Pairs, float>};
const PairKernels* FindPairKernels() { return &kPairKernels; }

#else

const PairKernels* FindPairKernels() { return nullptr; }

#endif

}  // namespace pullback::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pullback::cpu {

const PairKernels* PairKernels::For(Isa isa) {
  return HasFastBFloat16Dot(isa) ? PULLBACK_DISPATCH(isa, FindPairKernels)() : nullptr;
}

}  // namespace pullback::cpu
#endif
