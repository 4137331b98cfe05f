#include <optional>

#include "core/cpu/gemm/kernels.h"
#include "core/cpu/gemm/pack.h"
#include "core/cpu/gemm/plan.h"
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

constexpr int64_t kWidth = kPanelVectors * kLanes<float>;
// An operand that is not in pairs yet is widened in pieces that stay in L1.
constexpr int64_t kPieceTerms = 32;
constexpr int64_t kPieceSize = kBandRows * kPieceTerms;

// Rows of k bfloat16 are pairs already, and can be moved like k / 2 floats if they line up so.
std::optional<Matrix> AsPairs(const Matrix& rows, int64_t k) {
  if (rows.dtype != kBFloat16 || rows.column_stride != 1 || rows.row_stride % 2 != 0 ||
      k % 2 != 0 || reinterpret_cast<uintptr_t>(rows.data) % alignof(float) != 0) {
    return std::nullopt;
  }
  return Matrix::RowMajor(rows.As<float>(), rows.row_stride / 2);
}

void PairRow(int64_t k, const float* from, float* to) {
  const hn::ScalableTag<float> d;
  auto* terms = reinterpret_cast<BFloat16*>(to);
  ForEachVector(d, k, [&](int64_t i, auto lanes) HWY_ATTR {
    Write(Read(d, from + i, lanes), d, terms + i, lanes);
  });
  if (k % 2 != 0) Write(hn::Zero(d), d, terms + k, FirstLanes{1});
}

void PairPanel(int64_t k, const float* from, float* to) {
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

void PackPairedRows(int64_t m, int64_t k, const Matrix& a, const Matrix& to) {
  if (const auto pairs = AsPairs(a, k)) return Convert(Isa::kAvx512, m, k / 2, *pairs, to);
  // A piece is long on the axis along which a is contiguous.
  const int64_t piece_k = a.row_stride == 1 ? kPieceTerms : kPieceSize;
  const int64_t piece_m = kPieceSize / std::min(k, piece_k);
  HWY_ALIGN float wide[kPieceSize];
  for (int64_t term = 0; term < k; term += piece_k) {
    const int64_t terms = std::min(piece_k, k - term);
    for (int64_t first = 0; first < m; first += piece_m) {
      const int64_t rows = std::min(piece_m, m - first);
      Convert(Isa::kAvx512, rows, terms, a.From(first, term), Matrix::RowMajor(wide, terms));
      for (int64_t row = 0; row < rows; ++row) {
        PairRow(terms, wide + row * terms, to.From(first + row, term / 2).As<float>());
      }
    }
  }
}

void PackPairedPanels(int64_t k, int64_t n, const Matrix& b, void* panels, int64_t panel_stride) {
  auto* to = static_cast<float*>(panels);
  if (const auto pairs = AsPairs(b.Transposed(), k)) {
    return PackPanels(Isa::kAvx512, k / 2, n, pairs->Transposed(), to, kWidth, panel_stride);
  }
  constexpr int64_t kTerms = 8;  // As many rows as the prefetcher can follow.
  HWY_ALIGN float wide[kTerms * kWidth];
  for (int64_t term = 0; term < k; term += kTerms) {
    const int64_t terms = std::min(kTerms, k - term);
    for (int64_t column = 0; column < n; column += kWidth) {
      PackPanels(Isa::kAvx512, terms, std::min(kWidth, n - column), b.From(term, column), wide,
                 kWidth, 0);
      PairPanel(terms, wide, to + column / kWidth * panel_stride + term / 2 * kWidth);
    }
  }
}

constexpr PairKernels kPairKernels{&PairRow, &PackPairedRows, &PackPairedPanels,
                                   &Outer<Pairs, float>};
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
