// Sizes on both sides of every vector, chunk, piece and task, against the reference.
#include "tests/repeat_interleave/tester.h"
#include "tests/support/harness.h"

namespace pullback::test {
namespace {

// One of each kind of work that is shared among threads.
std::vector<Repetition> LargeRepetitions() {
  return {{{3, 9, 2100}, {4}, 1},            // Long rows.
          {{1, 30000}, {9}, 0},              // One run, cut into columns.
          {{6000, 5}, Ragged(6000, 12), 0},  // Short rows.
          {{70, 1300}, {2}, 1},              // The last axis.
          {{70, 1300}, Ragged(1300, 4), 1},
          {{20011, 3}, {4, 0, 5}, 1},        // Short lines, which are joined.
          {{2, 3}, {70000, 0, 300}, 1},      // Runs that are summed in three levels.
          {{120000}, Ragged(120000, 2), 0},  // So many counts that threads add them up.
          {{2, 37}, {3000}, 0}};
}

BOOST_AUTO_TEST_SUITE(repeat_interleave_sweep)

BOOST_AUTO_TEST_CASE(empty_tensors_and_scalars) {
  for (const Repetition& repetition : {Repetition{{}, {3}, {}},
                                       {{}, {0}, {}},
                                       {{0}, {}, 0},
                                       {{0}, {2}, 0},
                                       {{2, 0}, {}, {}},
                                       {{0, 3}, {1, 2, 0}, 1},
                                       {{3, 0}, {1, 2, 0}, 0},
                                       {{3, 2}, {0, 0, 0}, 0},
                                       {{1, 1}, {1}, -1}}) {
    CheckRepeat({repetition});
  }
}

BOOST_AUTO_TEST_CASE(the_last_axis_with_every_count) {
  for (const DLDataType dtype : {kFloat32, kFloat64, kFloat16, kBFloat16, kUInt8, kComplex128}) {
    for (const int64_t count :
         {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 255, 256, 257, 513}) {
      const int64_t slices = 19 + 2500 / count;
      CheckRepeat({{{slices}, {count}, 0}, dtype});
      CheckRepeat({{{2, slices}, Ragged(slices, count), 1}, dtype, kInt32});
    }
  }
}

BOOST_AUTO_TEST_CASE(every_width_of_row) {
  for (const DLDataType dtype : {kFloat32, kFloat64, kFloat16, kBFloat16, kUInt8}) {
    for (const int64_t width :
         {2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 65, 127, 128, 511, 512, 513}) {
      const int64_t slices = 3 + 700 / width;
      CheckRepeat({{{slices, width}, {2}, 0}, dtype});
      CheckRepeat({{{2, slices, width}, Ragged(slices, 10), 1}, dtype});
    }
  }
}

BOOST_AUTO_TEST_CASE(every_length_of_line) {
  for (int64_t slices = 1; slices < 36; ++slices) {
    CheckRepeat({{{slices}, {3}, 0}});
    CheckRepeat({{{90, slices}, Ragged(slices, 3), 1}, kBFloat16});
  }
}

// With this many lines, the forward works out their shuffles once.
BOOST_AUTO_TEST_CASE(many_lines_of_unequal_runs) {
  for (const int64_t width : {1, 2, 3, 5, 8}) {
    CheckRepeat({{{65, 521, width}, Ragged(521, 4), 1}, kUInt8});
  }
  Shape sparse(700, 0);
  for (const int64_t slice : {9, 10, 300, 690}) sparse[slice] = slice;
  for (const DLDataType dtype : {kBFloat16, kFloat64}) CheckRepeat({{{64, 700}, sparse, 1}, dtype});
}

BOOST_AUTO_TEST_CASE(the_highest_rank) {
  Shape shape(PBK_MAX_RANK, 1);
  for (size_t axis = 1; axis < shape.size(); axis += 5) shape[axis] = 2;
  CheckRepeat({{shape, {1, 2}, 16}, kFloat32, kInt64, Reversed, Transposed});
}

BOOST_AUTO_TEST_CASE(random_shapes_dtypes_and_layouts) {
  ForEachSeed(1200, [](Random& random) { CheckRepeat(DrawRepeat(random)); });
}

// Rows of 256 bytes and more, and lines as long, are used where they lie.
BOOST_AUTO_TEST_CASE(padded_and_permuted_rows) {
  const LayoutRule padded = [](const Shape& shape) { return Permuted(shape, {0, 1, 2}, 1, 3); };
  const LayoutRule swapped = [](const Shape& shape) { return Permuted(shape, {1, 0, 2}); };
  for (const LayoutRule& inputs : {padded, swapped, LayoutRule(NullStrides)}) {
    for (const LayoutRule& outputs : {padded, swapped, LayoutRule(NullStrides)}) {
      for (const int dim : {0, 1, 2}) {
        const Shape shape{3, 4, 131};
        CheckRepeat({{shape, {3}, dim}, kFloat16, kInt64, inputs, outputs});
        CheckRepeat({{shape, Ragged(shape[dim], 4), dim}, kFloat32, kInt64, inputs, outputs});
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(the_gradient_of_a_sum) {
  const LayoutRule one_element = [](const Shape& shape) { return Layout{Shape(shape.size(), 0)}; };
  for (const std::optional<int> dim : {std::optional<int>(), {0}, {1}, {2}}) {
    CheckRepeat({{{3, 3, 3}, {5}, dim}, kFloat32, kInt64, one_element});
    CheckRepeat({{{3, 3, 3}, Ragged(dim ? 3 : 27, 4), dim}, kBFloat16, kInt64, one_element});
  }
}

BOOST_AUTO_TEST_CASE(work_that_threads_share) {
  for (const Repetition& repetition : LargeRepetitions()) CheckRepeat({repetition}, ForEachTarget);
}

BOOST_AUTO_TEST_CASE(the_same_bits_on_any_threads, *CpuOnly("an NPU uses none of the threads")) {
  for (const Repetition& repetition : LargeRepetitions()) {
    RepeatCall call({repetition});
    ExpectSameBitsOnAnyThreads([&](const Target& target) {
      call.grad_x = Output(kFloat32, repetition.input_shape);
      target.Run(call.Backward());
      return std::vector{call.grad_x};
    });
  }
}

// Results this large are written past the cache, in whole lines wherever they start.
BOOST_AUTO_TEST_CASE(streamed_results) {
  const LayoutRule misaligned = [](const Shape& /*shape*/) { return Layout{.misalignment = 3}; };
  const LayoutRule padded = [](const Shape& shape) { return Permuted(shape, {0, 1}, 1, 1); };
  CheckRepeat({{{1100, 1001}, Ragged(1001, 4), 1}, kFloat64, kInt64, NullStrides, misaligned});
  CheckRepeat({{{11000, 101}, {2}, 0}, kFloat64, kInt64, NullStrides, padded});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
