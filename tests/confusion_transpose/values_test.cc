// Values worked by hand check the reference, and the reference checks the library.
#include <algorithm>

#include "tests/confusion_transpose/tester.h"
#include "tests/reference/confusion_transpose.h"

namespace pullback::test {
namespace {

using reference::Iota;

const std::vector<double> kChannelsFirst{0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11};

BOOST_AUTO_TEST_SUITE(confusion_transpose_values)

BOOST_AUTO_TEST_CASE(reference_forward) {
  const Array reshaped = reference::ConfusionTranspose(Iota({12}), {2, 0, 1}, {2, 2, 3}, false);
  BOOST_TEST((reshaped.shape == Shape{3, 2, 2} && reshaped.values == kChannelsFirst));
  const Array permuted = reference::ConfusionTranspose(Iota({2, 2, 3}), {2, 0, 1}, {2, 6}, true);
  BOOST_TEST((permuted.shape == Shape{2, 6} && permuted.values == kChannelsFirst));
}

BOOST_AUTO_TEST_CASE(reference_backward) {
  Random random(0);
  const Shape perm{2, 0, 1};
  for (const bool first : {false, true}) {
    Array x = random.Uniform({2, 3, 4});
    const auto forward = [&] { return reference::ConfusionTranspose(x, perm, {4, 2, 3}, first); };
    const Array grad = random.Uniform(forward().shape);
    ExpectGradient("x", x, reference::ConfusionTransposeBackward(grad, perm, x.shape, first),
                   [&] { return reference::Dot(grad, forward()); });
  }
}

BOOST_AUTO_TEST_CASE(negative_axes_and_an_unknown_size) {
  const Tensor out = Output(kInt32, {3, 2, 2});
  const TransposeCall forward{false, Input(kInt32, Iota({12})), {-1, 0, -2}, {2, -1, 3}, false, 0,
                              out};
  DefaultTarget().Run(forward.Compute());
  ExpectEqual("out", out, {{3, 2, 2}, kChannelsFirst});

  const TransposeCall backward{
      true, out, {-1, -3, 1}, {-1, 2, 3}, true, 0, Output(kInt32, {2, 2, 3})};
  DefaultTarget().Run(backward.Compute());
  ExpectEqual("grad_x", backward.output, Iota({2, 2, 3}));
}

BOOST_AUTO_TEST_CASE(scalars_and_empty_tensors) {
  for (const bool first : {false, true}) {
    CheckTranspose({{}, {}, {}, first});
    CheckTranspose({{0, 3}, {1, 0}, {5, 0}, first});
  }
  CheckTranspose({{}, {1, 0}, {1, 1}, false});
  CheckTranspose({{1, 1}, {1, 0}, {}, true});

  pbk_tensor_spec spec{};
  DefaultTarget().Run(
      TransposeCall{false, RandomBits(kInt8, {0, 3}), {1, 0}, {-1, 2}}.Infer(&spec));
  ExpectSpec(spec, kInt8, {2, 0});
}

BOOST_AUTO_TEST_CASE(an_absent_output_is_not_computed) {
  const Tensor x = RandomBits(kFloat32, {2, 3});
  for (const bool backward : {false, true}) {
    const TransposeCall call{backward, x, {1, 0}, {3, 2}};
    DefaultTarget().Run(call.Compute());
    DefaultTarget().Run(call.Infer(nullptr));
  }
  DefaultTarget().Run(CopyOp(x, {}));
}

BOOST_AUTO_TEST_CASE(every_dtype) {
  for (const DLDataType dtype : kAllDTypes) {
    CheckTranspose({{2, 37, 48}, {0, 2, 3, 1}, {2, 37, 3, 16}, false, dtype});
  }
}

BOOST_AUTO_TEST_CASE(strides_that_keep_the_reshape_from_being_a_view) {
  for (const bool first : {false, true}) {
    CheckTranspose({{6, 35}, {1, 0}, {10, 21}, first, kFloat32, Gapped, Gapped});
    CheckTranspose({{300, 700}, {1, 0}, {420, 500}, first, kFloat32, Transposed, Transposed},
                   ForEachTarget);
  }
}

BOOST_AUTO_TEST_CASE(the_highest_rank) {
  Shape shape(PBK_MAX_RANK, 1);
  std::fill_n(shape.begin() + 9, 14, 2);
  ForEachSeed(4, [&](Random& random) {
    CheckTranspose({shape, random.Permutation(PBK_MAX_RANK), shape, random.Chance(0.5)});
  });
}

BOOST_AUTO_TEST_CASE(random_shapes_dtypes_and_layouts) {
  ForEachSeed(400, [](Random& random) { CheckTranspose(DrawTranspose(random)); });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
