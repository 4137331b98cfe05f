#include "core/problems/matmul.h"

#include <utility>

#include "core/cpu/gemm/gemm.h"

namespace pullback::cpu {
namespace {

enum class Component : uint8_t { kReal, kImaginary };

// Real numbers per element.
int64_t Width(const View& view) { return IsComplex(view.dtype) ? 2 : 1; }

int64_t RealStride(const View& view, int axis) {
  return view.shape[axis] == 1 ? 0 : view.strides[axis] * Width(view);
}

Matrix RealMatrix(const View& view, Component component) {
  DType dtype = view.dtype;
  if (IsComplex(dtype)) dtype = dtype == kComplex64 ? kFloat32 : kFloat64;
  const bool skip_real = component == Component::kImaginary && view.data != nullptr;
  return {view.data + (skip_real ? dtype.size() : 0), dtype, RealStride(view, view.rank() - 2),
          RealStride(view, view.rank() - 1)};
}

// One component of c, from one component each of a and b.
void MultiplyComponents(Job& job, const Product& product, Component of_a, Component of_b,
                        double sign, bool accumulate) {
  const View& a = product.a;
  const View& b = product.b;
  const View& c = product.c;
  const int batch_rank = c.rank() - 2;
  Gemm gemm;
  gemm.m = c.shape[batch_rank];
  gemm.n = c.shape.back();
  gemm.k = a.shape.back();
  gemm.a = RealMatrix(a, of_a);
  gemm.b = RealMatrix(b, of_b);
  gemm.c = RealMatrix(c, of_a == of_b ? Component::kReal : Component::kImaginary);
  gemm.accumulate = accumulate;
  gemm.sign = sign;
  gemm.may_round = a.dtype == kBFloat16;
  for (int axis = 0; axis < batch_rank; ++axis) {
    const int64_t size = a.shape[axis] == 1 ? b.shape[axis] : a.shape[axis];
    const Loop loop{size, RealStride(a, axis), RealStride(b, axis), RealStride(c, axis)};
    if (size != 1) (c.shape[axis] == 1 ? gemm.sum : gemm.batch).push_back(loop);
  }
  RunGemm(job, std::move(gemm));
}

void Multiply(Job& job, const Product& product) {
  using enum Component;
  MultiplyComponents(job, product, kReal, kReal, 1, product.accumulate);
  if (!IsComplex(product.c.dtype)) return;
  // (p + qi)(r + si) = pr - qs + (ps + qr)i
  const double q = product.conjugate_a ? -1 : 1;
  const double s = product.conjugate_b ? -1 : 1;
  MultiplyComponents(job, product, kImaginary, kImaginary, -q * s, /*accumulate=*/true);
  MultiplyComponents(job, product, kReal, kImaginary, s, product.accumulate);
  MultiplyComponents(job, product, kImaginary, kReal, q, /*accumulate=*/true);
}

}  // namespace
}  // namespace pullback::cpu

namespace pullback {

void RunOnCpu(Job& job, const MatmulProblem& problem) {
  for (const Product& product : problem.products) cpu::Multiply(job, product);
}

}  // namespace pullback
