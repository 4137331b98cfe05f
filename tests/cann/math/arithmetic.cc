// Element-wise arithmetic on floats. Each step rounds to the dtype that the operands promote to.
#include <algorithm>
#include <cmath>

#include "tests/cann/core/operator.h"

namespace pullback::cann {
namespace {

// out = function(a, b, the promoted dtype), with NumPy's broadcasting.
template <class Function>
Work Map(const Tensor& a, const Tensor& b, const Tensor& out, Function function) {
  Require(a.IsFloat() && b.IsFloat() && out.IsFloat(), "the dtype is not supported");
  const DType dtype = a.dtype == b.dtype ? a.dtype : kFloat32;
  return {[=, left = a.BroadcastTo(out.shape), right = b.BroadcastTo(out.shape)] {
    Array values = left.Read();
    const Array others = right.Read();
    for (int64_t i = 0; i < values.size(); ++i) {
      values[i] = Round(dtype, function(values[i], others[i], dtype));
    }
    out.Write(values);
  }};
}

template <class Function>
Work Map(const Tensor& self, const Tensor& out, Function function) {
  Require(out.shape == self.shape && out.dtype == self.dtype, "out must be like self");
  return Map(self, self, out, [=](double x, double, DType) { return function(x); });
}

// Kernels take their scalars as float32.
double Narrowed(const Scalar& scalar) { return Round(kFloat32, scalar.value); }

Work AddScaled(const Tensor& self, const Tensor& other, double alpha, const Tensor& out) {
  return Map(self, other, out,
             [=](double a, double b, DType dtype) { return a + Round(dtype, alpha * b); });
}

Work InplaceAdd(const Tensor& self, const Tensor& other, const Scalar& alpha) {
  return AddScaled(self, other, Narrowed(alpha), self);
}

Work Sub(const Tensor& self, const Tensor& other, const Scalar& alpha, const Tensor& out) {
  return AddScaled(self, other, -Narrowed(alpha), out);
}

Work InplaceMul(const Tensor& self, const Tensor& other) {
  return Map(self, other, self, [](double a, double b, DType) { return a * b; });
}

Work InplaceAdds(const Tensor& self, const Scalar& other, const Scalar& alpha) {
  return Map(self, self, [=](double x) { return x + Narrowed(alpha) * Narrowed(other); });
}

Work InplaceMuls(const Tensor& self, const Scalar& other) {
  return Map(self, self, [=](double x) { return x * Narrowed(other); });
}

Work InplacePowTensorScalar(const Tensor& self, const Scalar& exponent) {
  return Map(self, self, [=](double x) { return std::pow(x, Narrowed(exponent)); });
}

Work Clamp(const Tensor& self, const Scalar& lowest, const Scalar& highest, const Tensor& out) {
  return Map(self, out,
             [=](double x) { return std::min(std::max(x, Narrowed(lowest)), Narrowed(highest)); });
}

Work InplaceNanToNum(const Tensor& self, float nan, float positive, float negative) {
  RequireKernel(Posed().chip != Chip::kFirstGeneration);
  return Map(self, self, [=](double x) -> double {
    if (std::isinf(x)) return x > 0 ? positive : negative;
    return std::isnan(x) ? nan : x;
  });
}

}  // namespace

CANN_OPERATOR(InplaceAdd);
CANN_OPERATOR(Sub);
CANN_OPERATOR(InplaceMul);
CANN_OPERATOR(InplaceAdds);
CANN_OPERATOR(InplaceMuls);
CANN_OPERATOR(InplacePowTensorScalar);
CANN_OPERATOR(Clamp);
CANN_OPERATOR(InplaceNanToNum);

}  // namespace pullback::cann
