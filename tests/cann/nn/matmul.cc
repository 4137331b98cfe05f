// Matrix products.
#include "tests/reference/matmul.h"

#include <cmath>

#include "tests/cann/core/operator.h"

namespace pullback::cann {
namespace {

enum CubeMath : int8_t { kKeepDType, kAllowDownPrecision, kUseFloat16, kUseHf32 };

// HF32 has float32's range and float16's 11 significant bits.
Array ReadForCube(const Tensor& operand, CubeMath math) {
  Array values = operand.Read();
  if (math == kKeepDType) return values;
  if (math == kUseFloat16 || Posed().chip == Chip::kFirstGeneration) return Round(kFloat16, values);
  for (double& value : values.values) {
    int exponent = 0;
    const double fraction = std::frexp(value, &exponent);
    value = std::ldexp(Round(kFloat16, fraction), exponent);
  }
  return values;
}

void RequireProduct(const Shape& a, const Shape& b, const Shape& out) {
  Require(!a.empty() && !b.empty() && a.size() <= 6 && b.size() <= 6, "ranks must be 1 to 6");
  Require(a.back() == b[b.size() == 1 ? 0 : b.size() - 2], "the inner sizes differ");
  for (size_t back = 3; back <= a.size() && back <= b.size(); ++back) {
    const int64_t left = a[a.size() - back];
    const int64_t right = b[b.size() - back];
    Require(left == right || left == 1 || right == 1, "the batches do not broadcast");
  }
  Require(out == reference::MatmulShape(a, b), "out has the wrong shape");
}

Work Matmul(const Tensor& a, const Tensor& b, const Tensor& out, CubeMath math) {
  RequireProduct(a.shape, b.shape, out.shape);
  Require(out.IsContiguous(), "out must be contiguous");
  Require(a.IsFloat() && b.IsFloat(), "the dtype is not supported");
  Require((a.dtype == kBFloat16) == (b.dtype == kBFloat16), "bfloat16 mixes with no other dtype");
  const DType dtype = a.dtype == b.dtype ? a.dtype : kFloat32;
  Require(out.dtype == dtype || (out.dtype == kFloat32 && Posed().chip == Chip::k950),
          "out must have the operands' dtype");
  Require(math >= kKeepDType && math <= kUseHf32, "unknown cubeMathType");
  Require(math != kKeepDType || dtype != kFloat32 || Posed().chip != Chip::kFirstGeneration,
          "this chip cannot multiply in float32");
  return {[=] { out.Write(reference::Matmul(ReadForCube(a, math), ReadForCube(b, math))); },
          "cubeMathType=" + std::to_string(math)};
}

}  // namespace

CANN_OPERATOR(Matmul);

}  // namespace pullback::cann
