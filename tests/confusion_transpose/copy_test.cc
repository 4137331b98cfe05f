// Every transpose ends as a copy between two layouts, so the kernels are swept here.
#include "tests/confusion_transpose/tester.h"

namespace pullback::test {
namespace {

void CheckCopy(DLDataType dtype, const Shape& shape, const Layout& from, const Layout& to,
               Targets targets = ForEachIsa) {
  const Tensor source = RandomBits(dtype, shape, from);
  targets([&](const Target& target) {
    const Tensor destination = Output(dtype, shape, to);
    target.Run(CopyOp(source, destination));
    BOOST_TEST_CONTEXT(ToString(source) << " to " << ToString(destination)) {
      ExpectSameBits("destination", destination, source);
    }
  });
}

void CheckPermutation(DLDataType dtype, const Shape& shape, const Shape& order,
                      Targets targets = ForEachIsa) {
  CheckCopy(dtype, shape, {}, Permuted(shape, order), targets);
}

BOOST_AUTO_TEST_SUITE(copy)

BOOST_AUTO_TEST_CASE(matrices_around_each_vector_width) {
  const Shape sizes{1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 67};
  for (const DLDataType dtype : kDTypesBySize) {
    for (const int64_t rows : sizes) {
      for (const int64_t columns : sizes) CheckPermutation(dtype, {2, rows, columns}, {0, 2, 1});
    }
  }
}

BOOST_AUTO_TEST_CASE(runs_of_every_length) {
  for (int64_t bytes = 1; bytes <= 131; ++bytes)
    CheckPermutation(kUInt8, {9, 11, bytes}, {1, 0, 2});
  for (const int64_t bytes : {1023, 1024, 1025, 65535, 65536, 65537, 200001}) {
    CheckPermutation(kUInt8, {2, 3, bytes}, {1, 0, 2}, ForEachTarget);
  }
}

BOOST_AUTO_TEST_CASE(few_channels_over_several_tiles) {
  for (const DLDataType dtype : kDTypesBySize) {
    for (const int64_t channels : {2, 3, 4, 5}) {
      CheckPermutation(dtype, {2, channels, 2051}, {0, 2, 1});
      CheckPermutation(dtype, {2, 2051, channels}, {0, 2, 1});
      CheckPermutation(dtype, {channels, channels, 29, 41}, {2, 0, 3, 1});  // A pixel shuffle.
      CheckPermutation(dtype, {29, channels, 41, channels}, {1, 3, 0, 2});
    }
  }
}

// These move as whole vectors, which must not spill into the gap after a row of pixels.
BOOST_AUTO_TEST_CASE(pixels_shorter_than_a_vector) {
  for (const DLDataType dtype : {kUInt8, kFloat16}) {
    for (int64_t channels = 5; channels < 16; ++channels) {
      for (const int64_t width : {16, 17, 32, 33, 50, 1061}) {
        const Shape shape{3, width, channels};
        const Layout planes{.strides = {width + 1, 1, 3 * (width + 1)}};
        const Layout pixels{.strides = {width * channels + 1, channels, 1}};
        CheckCopy(dtype, shape, planes, pixels);
        CheckCopy(dtype, shape, pixels, planes);
      }
    }
  }
}

// Rows a multiple of 1 KiB apart are staged.
BOOST_AUTO_TEST_CASE(tiles_at_the_edge) {
  for (const DLDataType dtype : kDTypesBySize) {
    for (const int64_t past : {1, 3, 19}) {
      const Shape shape{256 + past, 512 + past};
      CheckPermutation(dtype, shape, {1, 0});
      CheckCopy(dtype, shape, {}, {.strides = {1, 1024}, .misalignment = past});
    }
  }
}

BOOST_AUTO_TEST_CASE(random_layouts_on_any_threads) {
  ForEachSeed(24, [](Random& random) {
    Shape shape;
    while (reference::ElementCount(shape) < 20'000) {
      shape.push_back(random.Pick({2, 3, 4, 7, 16, 19}));
    }
    const DLDataType dtype = random.Pick(kDTypesBySize);
    const Layout from = random.InputLayout(shape);
    CheckCopy(dtype, shape, from, random.OutputLayout(shape), ForEachTarget);
  });
}

// From here on the results are large enough to be streamed.
BOOST_AUTO_TEST_CASE(twenty_two_axes) {
  CheckPermutation(kFloat32, Shape(22, 2), Random(0).Permutation(22));
}

BOOST_AUTO_TEST_CASE(streamed_results) {
  CheckPermutation(kFloat64, {1283, 1301}, {1, 0}, ForEachTarget);
  CheckPermutation(kFloat64, {18, 3, 60'001}, {0, 2, 1});
  CheckPermutation(kComplex128, {257, 401, 8}, {1, 0, 2});  // Units of whole cache lines.
  // Pixels to planes of whole cache lines, and to planes that start inside one.
  const Shape pixels{29, 3120, 35};
  for (const int64_t misalignment : {0, 1}) {
    Layout planes = Permuted(pixels, {0, 2, 1});
    planes.misalignment = misalignment;
    CheckCopy(kFloat32, pixels, {}, planes);
  }
  CheckPermutation(kFloat32, {2001, 3, 48, 11}, {1, 3, 0, 2});
  const Shape runs{61, 67, 401};
  Layout gapped = Permuted(runs, {1, 0, 2}, /*step=*/1, /*padding=*/3);
  gapped.misalignment = 1;
  CheckCopy(kFloat64, runs, Broadcast(runs, 0), gapped);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
