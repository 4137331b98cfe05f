// repeat_interleave. Counts in device memory pass the launch unchecked: wrong ones fault later.
#include "tests/reference/repeat_interleave.h"

#include "tests/cann/core/operator.h"

namespace pullback::cann {
namespace {

// One slice of the input for each count, and the sum of the counts in the output.
struct Extents {
  int axis;
  int64_t slices;
  int64_t total;
};

Extents Measure(const Tensor& input, int64_t dim, const Tensor& repeated) {
  RequireKernel(Posed().chip != Chip::kFirstGeneration);
  Require(repeated.dtype == input.dtype, "the input and the output must have one dtype");
  Shape shape = input.shape;
  const auto axis = static_cast<int>(WrapAxis(dim, std::ssize(shape)));
  Require(repeated.shape.size() == shape.size(), "the output has the wrong rank");
  const Extents extents{axis, shape[axis], repeated.shape[axis]};
  shape[axis] = extents.total;
  Require(repeated.shape == shape, "the output has the wrong shape");
  return extents;
}

void RequireCounts(const Tensor& repeats, int64_t slices) {
  Require(repeats.IsAnyOf({kInt32, kInt64}) && repeats.rank() <= 1,
          "repeats must be int32 or int64, 0-D or 1-D");
  Require(repeats.size() == 1 || repeats.size() == slices, "repeats has the wrong length");
}

reference::Repetition Repetition(const Shape& input, const Extents& extents, const Array& repeats) {
  const Shape counts(repeats.values.begin(), repeats.values.end());
  int64_t total = 0;
  for (const int64_t count : counts) {
    Require(count >= 0, "a count is negative");
    total += counts.size() == 1 ? count * extents.slices : count;
  }
  Require(total == extents.total,
          "the counts have the wrong total, so the kernel goes out of bounds");
  return {input, counts, extents.axis};
}

Extents MeasureForward(const Tensor& self, int64_t dim, int64_t output_size, const Tensor& out) {
  Require(self.IsFloat() || self.IsAnyOf({kInt8, kInt16, kInt32, kInt64, kUInt8, kBool}),
          "the dtype is not supported");
  const Extents extents = Measure(self, dim, out);
  Require(output_size == extents.total, "outputSize must be the length of out's axis");
  return extents;
}

Work RepeatInterleaveWithDim(const Tensor& self, const Tensor& repeats, int64_t dim, int64_t size,
                             const Tensor& out) {
  const Extents extents = MeasureForward(self, dim, size, out);
  RequireCounts(repeats, extents.slices);
  return {
      [=] { out.Gather(self, RepeatSources(Repetition(self.shape, extents, repeats.Read()))); }};
}

Work RepeatInterleaveIntWithDim(const Tensor& self, int64_t repeats, int64_t dim, int64_t size,
                                const Tensor& out) {
  const Extents extents = MeasureForward(self, dim, size, out);
  const auto repetition = Repetition(self.shape, extents, {{}, {static_cast<double>(repeats)}});
  return {[=] { out.Gather(self, RepeatSources(repetition)); }};
}

Work RepeatInterleaveGrad(const Tensor& grad, const Tensor& repeats, int64_t axis,
                          const Tensor& out) {
  const Extents extents = Measure(out, axis, grad);
  Require(grad.IsFloat(), "the dtype is not supported");
  Require(out.IsContiguous(), "out must be contiguous");
  Require(repeats.size() > 0, "repeats must not be empty", kTilingFailed);
  Require(repeats.rank() == 1, "repeats must be 1-D");
  RequireCounts(repeats, extents.slices);
  if (grad.size() == 0) return NoWork();
  return {[=] {
    out.Write(reference::RepeatInterleaveGrad(Repetition(out.shape, extents, repeats.Read()),
                                              grad.Read()));
  }};
}

}  // namespace

CANN_OPERATOR(RepeatInterleaveWithDim);
CANN_OPERATOR(RepeatInterleaveIntWithDim);
CANN_OPERATOR(RepeatInterleaveGrad);

}  // namespace pullback::cann
