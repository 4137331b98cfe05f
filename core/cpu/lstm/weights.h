#ifndef PULLBACK_CORE_CPU_LSTM_WEIGHTS_H_
#define PULLBACK_CORE_CPU_LSTM_WEIGHTS_H_

#include <cstdint>
#include <span>

#include "core/cpu/gemm/kernels.h"
#include "core/cpu/lstm/rows.h"
#include "core/runtime/job.h"

namespace pullback::cpu {

// One multiply-add on one core.
inline constexpr double kProductNanoseconds = 0.025;

// A matrix b[k, n] that many products share, packed once for all of them.
template <class T>
class Weights {
 public:
  Weights() = default;
  // Unless `pack`, each product is a Gemm of its own, and only the calling thread may ask for one.
  Weights(Job& job, int64_t k, int64_t n, const Matrix& b, bool pack, int64_t most_rows);

  // c[m, n] = a[m, k] b, plus c if `accumulate`, where m = share.size(). Products that run at once
  // take different parts of [0, most_rows). Packed, a row gets the same bits whatever the team and
  // the rows beside it. `upcoming` is memory to fetch meanwhile, if the weights leave room in L2.
  void Multiply(const Team& team, Range share, Rows<T> a, Rows<T> c, bool accumulate,
                std::span<const T> upcoming = {}) const;

 private:
  void Pack(Range columns) const;
  void MultiplyPart(Range rows, Range columns, Rows<T> a, Rows<T> c, bool accumulate,
                    std::span<const T> upcoming) const;
  void MultiplyColumns(Range rows, Rows<T> a, Rows<T> c, bool accumulate) const;

  Job* job_ = nullptr;
  GemmKernels<T> kernels_{};
  int64_t k_ = 0;
  int64_t n_ = 0;
  Matrix b_;
  T* panels_ = nullptr;  // Each holds its whole depth, so any run of panels is one stream.
  Rows<T> columns_;      // Instead, where they are too few to fill the lanes of a panel.
  const PairKernels* pairs_ = nullptr;
  Rows<T> paired_a_;
  int64_t depth_ = 0;  // Of a panel: k, or its number of pairs.
  int64_t block_k_ = 0;
  int64_t band_rows_ = 0;
  bool fits_l2_ = false;
};

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_LSTM_WEIGHTS_H_
