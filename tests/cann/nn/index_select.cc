// Picks slices by index. Indices in device memory pass the launch unchecked: wrong ones fault
// later.
#include "tests/cann/core/operator.h"

namespace pullback::cann {
namespace {

Work IndexSelect(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& out) {
  Require(index.IsAnyOf({kInt32, kInt64}) && index.rank() <= 1,
          "index must be int32 or int64, 0-D or 1-D");
  const int64_t axis = WrapAxis(dim, self.rank());
  Shape shape = self.shape;
  shape[axis] = index.size();
  Require(out.shape == shape && out.dtype == self.dtype, "out has the wrong shape or dtype");
  return {[=] {
    const Array indices = index.Read();
    const int64_t inner = ContiguousStrides(shape)[axis];
    Array sources = reference::Zeros(shape);
    for (int64_t i = 0; i < sources.size(); ++i) {
      const auto slice = static_cast<int64_t>(indices[i / inner % shape[axis]]);
      Require(slice >= 0 && slice < self.shape[axis], "an index is out of bounds");
      const int64_t outer = i / inner / shape[axis];
      sources[i] = static_cast<double>((outer * self.shape[axis] + slice) * inner + i % inner);
    }
    out.Gather(self, sources);
  }};
}

}  // namespace

CANN_OPERATOR(IndexSelect);

}  // namespace pullback::cann
