// Every bad argument gets an error that names it, and nothing is written.
#include "tests/confusion_transpose/tester.h"

namespace pullback::test {
namespace {

// A sound call, and what the header calls its parts.
struct Subject : TransposeCall {
  std::string op = backward ? "confusion_transpose_backward" : "confusion_transpose";
  std::string input_name = backward ? "grad" : "x";
  std::string shape_name = backward ? "input_shape" : "shape";
  std::string output_name = backward ? "grad_x" : "out";

  void Refuse(const std::string& argument) const {
    pbk_tensor_spec spec{};
    BOOST_TEST_CONTEXT("perm " << ToString(perm) << ", shape " << ToString(shape)) {
      ExpectRefusal(op, argument, Compute());
      ExpectRefusal(op, argument, Infer(&spec));
    }
  }
};

// Both directions, in both orders.
void ForEachSubject(const std::function<void(Subject&)>& check) {
  for (const bool backward : {false, true}) {
    for (const bool first : {false, true}) {
      const Shape shape{2, 3, 2};
      Subject subject{{backward,
                       RandomBits(kFloat32, shape),
                       {2, 1, 0},
                       shape,
                       first,
                       0,
                       Output(kFloat32, shape)}};
      check(subject);
    }
  }
}

BOOST_AUTO_TEST_SUITE(confusion_transpose_refusal)

BOOST_AUTO_TEST_CASE(malformed_tensors_and_flags) {
  ForEachSubject([](Subject& s) {
    ExpectCommonRefusals(s.op, {{s.input_name, &s.input}}, {{s.output_name, &s.output}},
                         s.Compute());
    ExpectUnknownFlagsRefused(s.op, s.Compute(), s.flags);
    s.input = {};
    s.Refuse(s.input_name);
  });
}

BOOST_AUTO_TEST_CASE(outputs) {
  ForEachSubject([](Subject& s) {
    for (const Tensor& bad : {Output(kFloat32, {12}), Output(kFloat32, {2, 2, 3}),
                              Output(kInt32, {2, 3, 2}), s.input}) {
      ExpectRefusalWith(s.op, s.output_name, s.Compute(), s.output, bad);
    }
  });
}

BOOST_AUTO_TEST_CASE(permutations) {
  const std::vector<Shape> bad = {{},
                                  {1, 0},
                                  {0, 1, 2, 3},
                                  {0, 0, 1},
                                  {2, 1, -1},
                                  {0, 1, 3},
                                  {-4, 1, 2},
                                  {INT64_MIN, 1, 2},
                                  {int64_t{1} << 32, 1, 2},
                                  Shape(PBK_MAX_RANK + 1)};
  ForEachSubject([&](Subject& s) {
    for (const Shape& perm : bad) {
      s.perm = perm;
      s.Refuse("perm");
    }
  });
}

BOOST_AUTO_TEST_CASE(shapes) {
  const int64_t wraps_to_three = (int64_t{1} << 62) + 3;  // Times 4, it wraps round to 12.
  const std::vector<Shape> bad = {{2, 3, 3},
                                  {2, 0, 2},
                                  {-1, -1, 2},
                                  {-2, 3, -2},
                                  {-1, 5, 1},
                                  {-1, 0, 2},
                                  {2, wraps_to_three, 2},
                                  {-1, INT64_MAX, 2},
                                  Shape(PBK_MAX_RANK + 1, 1)};
  ForEachSubject([&](Subject& s) {
    for (const Shape& shape : bad) {
      s.shape = shape;
      s.Refuse(s.shape_name);
    }
    s.input = RandomBits(kFloat32, {2, 0, 2});
    s.shape = {-1, 0, 2};
    s.Refuse(s.shape_name);
  });
}

BOOST_AUTO_TEST_CASE(null_lists) {
  const Tensor x = RandomBits(kFloat32, {1});
  const Tensor out = Output(kFloat32, {1});
  const auto with = [&](const int64_t* perm, const int64_t* shape) -> Op {
    return [=](Call& call) {
      return pbk_confusion_transpose(call.context(), call.In(x), perm, 1, shape, 1, 0, 0,
                                     call.Out(out));
    };
  };
  const int64_t axis = 0;
  const int64_t size = 1;
  ExpectRefusal("confusion_transpose", "perm", with(nullptr, &size));
  ExpectRefusal("confusion_transpose", "shape", with(&axis, nullptr));
}

BOOST_AUTO_TEST_CASE(copies) {
  Tensor source = RandomBits(kFloat32, {2, 3});
  Tensor destination = Output(kFloat32, {2, 3});
  uint32_t flags = 0;
  const Op op = [&](Call& call) {
    return pbk_copy(call.context(), call.In(source), flags, call.Out(destination));
  };
  ExpectCommonRefusals("copy", {{"source", &source}}, {{"destination", &destination}}, op);
  ExpectUnknownFlagsRefused("copy", op, flags);
  ExpectRefusalWith("copy", "source", op, source, {});
  for (const Tensor& bad :
       {Output(kFloat32, {3, 2}), Output(kFloat32, {1, 2, 3}), Output(kInt32, {2, 3})}) {
    ExpectRefusalWith("copy", "destination", op, destination, bad);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
