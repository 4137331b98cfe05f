#include "core/ops/repeat_interleave.h"

#include <algorithm>
#include <optional>

#include "core/ops/checks.h"
#include "core/problems/repeat_interleave.h"
#include "core/tensor/integers.h"

namespace pullback {
namespace {

constexpr int64_t kAddUpRepeats = -1;

// Checks `size` counts and returns their total. `note` hears each count and the total so far.
template <class Count, class Note>
int64_t AddUp(const Count* counts, int64_t size, int64_t stride, const Note& note) {
  int64_t total = 0;
  for (int64_t i = 0; i < size; ++i) {
    const int64_t count = counts[i * stride];
    if (count < 0 || __builtin_add_overflow(total, count, &total)) [[unlikely]] {
      Require(count >= 0, "repeats holds ", int64_t{count}, ", expected counts of 0 or more");
      Fail(PBK_INVALID_ARGUMENT, "repeats is too large: its total overflows int64");
    }
    note(count, total);
  }
  return total;
}

// What `repeats` and `dim` do to a tensor of the input's shape.
class Repetition {
 public:
  Repetition(Call& call, const Dims& input_shape, const DLTensor* repeats, int32_t dim)
      : call_(call), input_shape_(input_shape), repeats_(call.Control(repeats, "repeats")) {
    if (dim != PBK_FLATTEN) {
      Require(!input_shape.empty(), "dim is ", dim, ", but a scalar can only be flattened");
      axis_ = ReadAxis(dim, input_shape.size(), "dim");
    }
    slices_ = axis_ ? input_shape[*axis_] : CheckedCount(input_shape, "input_shape");
    Require(repeats_.dtype == kInt32 || repeats_.dtype == kInt64, "repeats is ", repeats_.dtype,
            ", expected int32 or int64");
    Require(repeats_.rank() <= 1 && (repeats_.count() == 1 || repeats_.count() == slices_),
            "repeats is ", repeats_.shape, ", expected one count or [", slices_, "]");
    // One count that was broadcast is read once.
    if (repeats_.count() > 1 && repeats_.strides[0] == 0) repeats_.shape[0] = 1;
  }

  std::optional<int> axis() const { return axis_; }
  bool CountsAreAtHand() const { return repeats_.device.is_host() && repeats_.data != nullptr; }

  // The shape of out, when the counts add up to `total`.
  Dims RepeatedShape(int64_t total) const {
    if (!axis_) return {total};
    Dims shape = input_shape_;
    shape[*axis_] = total;
    return shape;
  }

  int64_t ReadTotal() const {
    const int64_t total = ReadCounts([](int64_t /*count*/, int64_t /*total*/) {});
    return repeats_.count() == 1 ? CheckedMul(total, slices_, "repeats") : total;
  }

  Runs ReadRuns() const {
    if (repeats_.count() <= 1) return {slices_, ReadTotal() / std::max<int64_t>(slices_, 1)};
    auto* const starts = call_.arena().Allocate<int64_t>(slices_ + 1);
    int64_t* last = starts;
    *last = 0;
    int64_t longest = 0;
    const int64_t total = ReadCounts([&](int64_t count, int64_t total_so_far) {
      longest = std::max(longest, count);
      *++last = total_so_far;
    });
    const bool all_equal = total / slices_ == longest;
    return {slices_, longest, all_equal ? nullptr : starts};
  }

 private:
  // There may be as many counts as elements, so those on the host are read where they lie.
  template <class Note>
  int64_t ReadCounts(const Note& note) const {
    const int64_t size = repeats_.count();
    if (!CountsAreAtHand()) return AddUp(call_.ReadIntegers(repeats_).data(), size, 1, note);
    const int64_t stride = size > 1 ? repeats_.strides[0] : 0;
    return repeats_.dtype == kInt32
               ? AddUp(reinterpret_cast<const int32_t*>(repeats_.data), size, stride, note)
               : AddUp(reinterpret_cast<const int64_t*>(repeats_.data), size, stride, note);
  }

  Call& call_;
  const Dims& input_shape_;
  View repeats_;
  std::optional<int> axis_;
  int64_t slices_ = 0;
};

void RequireRepeatedShape(const View& view, const Repetition& repetition, int64_t total) {
  const Dims shape = repetition.RepeatedShape(total);
  Require(view.shape == shape, view.name, " is ", view.shape, ", expected ", shape,
          ", since repeats gives ", total, " slices");
}

}  // namespace

void RepeatInterleave(Call& call, const DLTensor* x, const DLTensor* repeats, int32_t dim,
                      uint32_t flags, const DLTensor* out) {
  RequireFlags(flags);
  const View input = call.Input(x, "x");
  const Repetition repetition(call, input.shape, repeats, dim);
  const Runs runs = repetition.ReadRuns();
  const OptionalView result = call.Output(out, "out");
  if (!result) return;
  RequireRepeatedShape(*result, repetition, runs.total());
  Require(result->dtype == input.dtype, "out is ", result->dtype, ", expected ", input.dtype,
          ", the dtype of x");
  if (!result->empty()) call.Run(RepeatInterleaveProblem{input, *result, repetition.axis(), runs});
}

void InferRepeatInterleave(Call& call, const DLTensor* x, const DLTensor* repeats, int32_t dim,
                           int64_t output_size, pbk_tensor_spec* out) {
  const View input = call.Input(x, "x");
  const Repetition repetition(call, input.shape, repeats, dim);
  Require(output_size >= kAddUpRepeats, "output_size is ", output_size,
          ", expected a size, or -1 to add up repeats");
  const bool stated = output_size != kAddUpRepeats;
  const int64_t total =
      stated && !repetition.CountsAreAtHand() ? output_size : repetition.ReadTotal();
  Require(!stated || output_size == total, "output_size is ", output_size, ", expected ", total,
          ", the number of slices that repeats gives");
  call.Describe(out, "out", input.dtype, repetition.RepeatedShape(total));
}

void RepeatInterleaveBackward(Call& call, const DLTensor* grad, const DLTensor* repeats,
                              const int64_t* input_shape, size_t input_rank, int32_t dim,
                              uint32_t flags, const DLTensor* grad_x) {
  RequireFlags(flags);
  const View grad_out = call.Input(grad, "grad");
  RequireFloat(grad_out);
  const Dims shape = ReadShape(input_shape, static_cast<int64_t>(input_rank), "input_shape");
  const Repetition repetition(call, shape, repeats, dim);
  const Runs runs = repetition.ReadRuns();
  RequireRepeatedShape(grad_out, repetition, runs.total());
  const OptionalView result = call.Output(grad_x, "grad_x");
  RequireTensor(result, grad_out.dtype, shape);
  if (!result || result->empty()) return;
  call.Run(RepeatInterleaveBackwardProblem{grad_out, *result, repetition.axis(), runs});
}

void InferRepeatInterleaveBackward(Call& call, const DLTensor* grad, const DLTensor* repeats,
                                   const int64_t* input_shape, size_t input_rank, int32_t dim,
                                   pbk_tensor_spec* grad_x) {
  const View grad_out = call.Input(grad, "grad");
  RequireFloat(grad_out);
  const Dims shape = ReadShape(input_shape, static_cast<int64_t>(input_rank), "input_shape");
  const Repetition repetition(call, shape, repeats, dim);
  // The counts are left unread, so grad has the say on the length of their axis.
  const int rank = repetition.axis() ? shape.size() : 1;
  Require(grad_out.rank() == rank, "grad is ", grad_out.shape, ", expected rank ", rank);
  RequireShape(grad_out, repetition.RepeatedShape(grad_out.shape[repetition.axis().value_or(0)]));
  call.Describe(grad_x, "grad_x", grad_out.dtype, shape);
}

}  // namespace pullback
