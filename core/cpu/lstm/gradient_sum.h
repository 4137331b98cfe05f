#ifndef PULLBACK_CORE_CPU_LSTM_GRADIENT_SUM_H_
#define PULLBACK_CORE_CPU_LSTM_GRADIENT_SUM_H_

#include <cstdint>

#include "core/cpu/gemm/gemm.h"

namespace pullback::cpu {

// The gradient of one parameter: a total of products, one per block of steps, that is rounded to
// 16 bits only once. A bias counts as one row.
class GradientSum {
 public:
  GradientSum() = default;

  GradientSum(Job& job, const OptionalView& gradient, bool accumulate, int64_t blocks,
              DType inputs) {
    if (!gradient || gradient->empty()) return;
    job_ = &job;
    rows_ = gradient->rank() == 1 ? 1 : gradient->shape[0];
    columns_ = gradient->shape.back();
    gradient_ = total_ = Matrix::Of(*gradient);
    started_ = accumulate;
    may_round_ = inputs == kBFloat16;
    if (blocks == 1 || !IsHalf(gradient->dtype)) return;
    total_ = Matrix::RowMajor(job.arena().Allocate<float>(rows_, columns_), columns_);
    if (accumulate) Convert(job.isa(), rows_, columns_, gradient_, total_);
  }

  bool wanted() const { return job_ != nullptr; }

  // Adds a^T b, where both have `count` rows.
  void Add(int64_t count, const Matrix& a, const Matrix& b) {
    if (!wanted()) return;
    RunGemm(*job_, {.m = rows_,
                    .n = columns_,
                    .k = count,
                    .a = a.Transposed(),
                    .b = b,
                    .c = total_,
                    .accumulate = started_,
                    .may_round = may_round_});
    started_ = true;
  }

  void Finish() const {
    if (total_.data != gradient_.data) Convert(job_->isa(), rows_, columns_, total_, gradient_);
  }

 private:
  Job* job_ = nullptr;
  int64_t rows_ = 0;
  int64_t columns_ = 0;
  Matrix gradient_;
  Matrix total_;
  bool started_ = false;
  bool may_round_ = false;
};

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_LSTM_GRADIENT_SUM_H_
