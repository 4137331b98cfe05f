#include "tests/matmul/tester.h"

#include <algorithm>
#include <utility>

#include "tests/reference/matmul.h"
#include "tests/support/harness.h"

namespace pullback::test {
namespace {

using reference::Abs;
using reference::Add;
using reference::ComplexArray;
using reference::ElementCount;

ComplexArray ValuesOf(const Tensor& tensor) { return {tensor.values(), tensor.imaginary_values()}; }

Array Magnitude(const ComplexArray& values) { return Add(Abs(values.real), Abs(values.imaginary)); }

struct Expected {
  ComplexArray values;
  Tolerance tolerance;
};

// `product` is one of the three references, as a function of the two tensors that it multiplies.
template <class Product>
Expected Predict(const Tensor& x, const Tensor& y, int64_t multiplications, Product product) {
  const ComplexArray left = ValuesOf(x);
  const ComplexArray right = ValuesOf(y);
  Expected expected;
  if (IsComplex(x.dtype())) {
    expected.values = product(left, right);
    multiplications *= 2;
  } else {
    expected.values.real = product(left.real, right.real);
    expected.values.imaginary = reference::Zeros(expected.values.real.shape);
  }
  expected.tolerance = {AccumulatorDType(x.dtype()),
                        multiplications / std::max<int64_t>(expected.values.real.size(), 1),
                        product(Magnitude(left), Magnitude(right))};
  return expected;
}

void AddInitialValues(const Tensor& output, Expected& expected) {
  if (!output) return;
  const ComplexArray initial = ValuesOf(output);
  expected.values = {Add(initial.real, expected.values.real),
                     Add(initial.imaginary, expected.values.imaginary)};
  expected.tolerance.magnitude = Add(Magnitude(initial), expected.tolerance.magnitude);
}

void Compare(const std::string& name, const Tensor& actual, const Expected& expected) {
  if (!actual) return;
  ExpectClose(name, actual, expected.values.real, expected.tolerance, expected.values.imaginary);
}

void CheckSpecs(const MatmulCall& call) {
  pbk_tensor_spec out{};
  pbk_tensor_spec grad_a{};
  pbk_tensor_spec grad_b{};
  DefaultTarget().Run(call.ForwardInfer(&out));
  DefaultTarget().Run(call.BackwardInfer(&grad_a, &grad_b));
  ExpectSpec(out, call.a.dtype(), call.grad.shape());
  ExpectSpec(grad_a, call.a.dtype(), call.a.shape());
  ExpectSpec(grad_b, call.a.dtype(), call.b.shape());
}

// Batch axes that broadcast to the end of `batch`, followed by `matrix`.
Shape DrawOperand(Random& random, const Shape& batch, Shape matrix) {
  for (int64_t axis = std::ssize(batch) - 1, first = random.Integer(0, axis + 1); axis >= first;
       --axis) {
    matrix.insert(matrix.begin(), random.Chance(0.3) ? 1 : batch[axis]);
  }
  return matrix;
}

}  // namespace

Op MatmulCall::Forward() const {
  return [this](Call& call) {
    return pbk_matmul(call.context(), call.In(a), call.In(b), flags, call.Out(out));
  };
}

Op MatmulCall::Backward() const {
  return [this](Call& call) {
    return pbk_matmul_backward(call.context(), call.In(grad), call.In(a), call.In(b), flags,
                               call.Out(grad_a), call.Out(grad_b));
  };
}

Op MatmulCall::ForwardInfer(pbk_tensor_spec* out_spec) const {
  return [this, out_spec](Call& call) {
    return pbk_matmul_infer(call.context(), call.WithoutData(a), call.WithoutData(b), out_spec);
  };
}

Op MatmulCall::BackwardInfer(pbk_tensor_spec* a_spec, pbk_tensor_spec* b_spec) const {
  return [this, a_spec, b_spec](Call& call) {
    return pbk_matmul_backward_infer(call.context(), call.WithoutData(grad), call.WithoutData(a),
                                     call.WithoutData(b), a_spec, b_spec);
  };
}

MatmulCall MakeMatmul(const MatmulCase& config, Random& random) {
  const auto fill = [&](Tensor tensor) {
    const Array real = random.Uniform(tensor.shape());
    tensor.SetValues(real, IsComplex(config.dtype) ? random.Uniform(tensor.shape()) : Array());
    return tensor;
  };
  const auto input = [&](const Shape& shape, const LayoutRule& layout) {
    return fill(Input(config.dtype, reference::Zeros(shape), layout(shape)));
  };
  const auto gradient = [&](const Shape& shape) {
    const Tensor output = Output(config.float32_gradients ? kFloat32 : config.dtype, shape,
                                 config.output_layout(shape));
    return config.accumulate ? fill(output) : output;
  };
  const Shape out = reference::MatmulShape(config.a, config.b);
  return {.a = input(config.a, config.a_layout),
          .b = input(config.b, config.b_layout),
          .out = Output(config.dtype, out, config.output_layout(out)),
          .grad = input(out, config.grad_layout),
          .grad_a = gradient(config.a),
          .grad_b = gradient(config.b),
          .flags = config.accumulate ? PBK_ACCUMULATE : 0};
}

MatmulCall MakeMatmul(const MatmulCase& config) {
  Random random(0);
  return MakeMatmul(config, random);
}

MatmulCall DrawMatmul(Random& random, int64_t largest) {
  const auto size = [&](int64_t high) {
    return random.Chance(0.15) ? random.Pick({0, 1, 1, 1}) : random.Integer(2, high);
  };
  Shape batch(random.Integer(0, 3));
  for (int64_t& axis : batch) axis = size(3);
  const int64_t m = size(largest);
  const int64_t k = size(largest);
  const int64_t n = size(largest);
  const DLDataType dtype = random.Pick(kMatmulDTypes);
  MatmulCall call =
      MakeMatmul({.a = random.Chance(0.15) ? Shape{k} : DrawOperand(random, batch, {m, k}),
                  .b = random.Chance(0.15) ? Shape{k} : DrawOperand(random, batch, {k, n}),
                  .dtype = dtype,
                  .accumulate = random.Chance(0.3),
                  .float32_gradients = dtype.bits == 16 && random.Chance(0.5),
                  .a_layout = random.InputLayouts(),
                  .b_layout = random.InputLayouts(),
                  .grad_layout = random.InputLayouts(),
                  .output_layout = random.OutputLayouts()},
                 random);
  for (Tensor* output : {&call.out, &call.grad_a, &call.grad_b}) {
    if (random.Chance(0.1)) *output = {};
  }
  return call;
}

MatmulCall RunMatmul(const MatmulCall& call, const Target& target) {
  MatmulCall result = call;
  for (Tensor* output : {&result.out, &result.grad_a, &result.grad_b}) *output = Clone(*output);
  result.flags = 0;
  target.Run(result.Forward());
  result.flags = call.flags;
  target.Run(result.Backward());
  return result;
}

void CheckMatmul(const MatmulCall& call, Targets targets) {
  const Shape& a = call.a.shape();
  const Shape& b = call.b.shape();
  const int64_t multiplications = ElementCount(call.grad.shape()) * a.back();
  const Expected out = Predict(call.a, call.b, multiplications, [](const auto& x, const auto& y) {
    return reference::Matmul(x, y);
  });
  Expected grad_a = Predict(call.grad, call.b, multiplications, [&](const auto& x, const auto& y) {
    return reference::MatmulGradA(x, a, y);
  });
  Expected grad_b = Predict(call.grad, call.a, multiplications, [&](const auto& x, const auto& y) {
    return reference::MatmulGradB(x, y, b);
  });
  if (call.flags == PBK_ACCUMULATE) {
    AddInitialValues(call.grad_a, grad_a);
    AddInitialValues(call.grad_b, grad_b);
  }
  BOOST_TEST_CONTEXT("a " << ToString(call.a) << ", b " << ToString(call.b) << ", grad "
                          << ToString(call.grad) << ", flags " << call.flags) {
    CheckSpecs(call);
    targets([&](const Target& target) {
      const MatmulCall result = RunMatmul(call, target);
      Compare("out", result.out, out);
      Compare("grad_a", result.grad_a, grad_a);
      Compare("grad_b", result.grad_b, grad_b);
    });
  }
}

void CheckMatmul(const MatmulCase& config, Targets targets) {
  CheckMatmul(MakeMatmul(config), targets);
}

}  // namespace pullback::test
