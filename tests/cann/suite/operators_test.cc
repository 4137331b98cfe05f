// The operators give worked values, and have the traps of the real ones.
#include <cmath>

#include "tests/cann/suite/client.h"

namespace pullback::cann {
namespace {

constexpr int64_t kAxis0 = 0;

// One unit in one layer, over 2 steps of 2 rows. Row 1 is dead at step 1.
struct LstmClient : Client {
  void* Pair(const Shape& shape, float value) {
    return List({Filled(shape, value), Filled(shape, value)});
  }
  void* State(bool is_nd = false) { return Tensor(Upload({1, 1}), {1, 2, 1}, kFloat32, is_nd); }
  void* Sizes() { return Tensor(Upload(Shape{2, 1}), {2}, kInt64); }
  void* Saved(int which) { return List({Tensor(saved[which], {2, 2, 1})}); }

  int32_t Forward(float padding, double dropout = 0) {
    return Run("aclnnLSTM", Tensor(Upload({1, 1, 1, padding}), {4, 1}), Pair({4, 1}, 0),
               Pair({1, 2, 1}, 1), Sizes(), false, int64_t{1}, dropout, true, false, false,
               Tensor(output, {2, 2, 1}), State(), Tensor(cy, {1, 2, 1}), Saved(0), Saved(1),
               Saved(2), Saved(3), Saved(4), Saved(5), Saved(6));
  }

  int32_t Backward(float padding, bool is_nd = false) {
    return Run("aclnnLstmBackward", Filled({4, 1}, 1), Pair({1, 2, 1}, 1), Pair({4, 1}, 0),
               Tensor(Upload({0, 0, 0, padding}), {4, 1}), Filled({1, 2, 1}, 0), State(is_nd),
               Saved(0), Saved(1), Saved(2), Saved(3), Saved(4), Saved(5), Saved(6), Sizes(), false,
               int64_t{1}, 0.0, true, false, false, nullptr, Filled({4, 1}, 0), State(),
               Tensor(dc_prev, {1, 2, 1}), Pair({4, 1}, 0));
  }

  void* output = Memory(16);
  void* cy = Memory(8);
  void* dc_prev = Memory(8);
  std::vector<void*> saved{Memory(16), Memory(16), Memory(16), Memory(16),
                           Memory(16), Memory(16), Memory(16)};
};

BOOST_FIXTURE_TEST_SUITE(operators, Client)

BOOST_AUTO_TEST_CASE(data_moves) {
  void* x = Tensor(Upload({1, 2, 3, 4, 5, 6}), {2, 3});
  void* out = Memory(24);
  Run("aclnnPermute", x, Integers({-1, 0}), Tensor(out, {3, 2}));
  BOOST_TEST(Download(out, 6) == (Floats{1, 4, 2, 5, 3, 6}));
  Run("aclnnReduceSum", x, Integers({0}), false, kFloat32, Tensor(out, {3}));
  BOOST_TEST(Download(out, 3) == (Floats{5, 7, 9}));
  Run("aclnnReduceSum", x, Integers({}), true, kFloat32, Tensor(out, {1, 1}));
  BOOST_TEST(Download(out, 1)[0] == 21);
  Run("aclnnInplaceCopy", Tensor(out, {2, 2}), Tensor(Upload(Shape{7, 8}), {2, 1}, kInt64));
  BOOST_TEST(Download(out, 4) == (Floats{7, 7, 8, 8}));
  ExpectRefusal(Plan("aclnnInplaceZero", Tensor(out, {1}, kComplex64)), kInvalidArgument, "dtype");
  ExpectRefusal(
      Plan("aclnnConfusionTranspose", x, Integers({1, 0}), Integers({6}), true, Tensor(out, {6})),
      kKernelNotFound, "no such kernel");
}

BOOST_AUTO_TEST_CASE(only_cube_math_0_is_exact) {
  const float fine = 1 + 0x1p-20F;
  void* out = Memory(4);
  for (const int8_t math : {0, 1, 2, 3}) {
    Run("aclnnMatmul", Filled({1}, fine), Filled({1}, 1), Tensor(out, {}), math);
    BOOST_TEST(Download(out, 1)[0] == (math == 0 ? fine : 1));
    BOOST_TEST(cann_take_launches() == "aclnnMatmul cubeMathType=" + std::to_string(math) + "\n");
  }
  const Shape deep(7, 1);
  ExpectRefusal(Plan("aclnnMatmul", Filled(deep, 1), Filled(deep, 1), Filled(deep, 1), int8_t{0}),
                kInvalidArgument, "1 to 6");
}

BOOST_AUTO_TEST_CASE(a_wrong_total_of_repeats_faults_late) {
  void* out = Memory(12);
  const auto counts = [&](const Shape& values) {
    return Tensor(Upload(values), {std::ssize(values)}, kInt64);
  };
  Run("aclnnRepeatInterleaveWithDim", Tensor(Upload({1, 2, 3}), {3}), counts({2, 0, 1}), kAxis0,
      int64_t{3}, Tensor(out, {3}));
  BOOST_TEST(Download(out, 3) == (Floats{1, 1, 3}));
  const auto backward = [&](const Shape& values) {
    return Run("aclnnRepeatInterleaveGrad", Filled({3}, 1), counts(values), kAxis0,
               Tensor(out, {3}));
  };
  backward({2, 0, 1});
  BOOST_TEST(Download(out, 3) == (Floats{2, 0, 1}));
  ExpectRefusal(backward({2, 1, 1}), kCoreException, "wrong total");
  ExpectRefusal(backward({}), kTilingFailed, "empty");
}

BOOST_AUTO_TEST_CASE(batch_norm_mishandles_empty_and_offset_input) {
  void* out = Upload({7});
  const auto reduce = [&](const Floats& x, float mean) {
    const Shape shape{std::ssize(x), 1};
    BOOST_TEST(Run("aclnnBatchNormReduceBackward", Filled(shape, 1), Tensor(Upload(x), shape),
                   Filled({1}, mean), Filled({1}, 1), nullptr, true, false, false, Filled({1}, 0),
                   Tensor(out, {1}), nullptr, nullptr) == kSuccess);
    return Download(out, 1)[0];
  };
  BOOST_TEST(reduce({}, 0) == 7);
  BOOST_TEST(reduce({4, 5}, 4) == 1);
  BOOST_TEST(reduce({0x1p23F, 0x1p23F + 1}, 0x1p23F) == 0);
  Run("aclnnBatchNormStats", Filled({0, 1}, 0), 1e-5, Filled({1}, 0), Tensor(out, {1}));
  BOOST_TEST(std::isnan(Download(out, 1)[0]));
  ExpectRefusal(Plan("aclnnBatchNormStats", Tensor(out, {2, 1}, kBFloat16), 1e-5, Filled({1}, 0),
                     Filled({1}, 0)),
                kInvalidArgument, "bfloat16");
}

BOOST_AUTO_TEST_CASE(batch_norm_wants_its_own_kinds_of_count) {
  void* out = Memory(4);
  const auto vector = [&](float value) { return Filled({1}, value); };
  const auto gather = [&](const Floats& counts) {
    return Run("aclnnBatchNormGatherStatsWithCounts", Filled({1, 1}, 0),
               Tensor(Upload({0, 4}), {2, 1}), Filled({2, 1}, 1), nullptr, nullptr, 0.1, 0.0,
               Tensor(Upload(counts), {2}), Tensor(out, {1}), vector(0));
  };
  gather({1, 3});
  BOOST_TEST(Download(out, 1)[0] == 3);
  ExpectRefusal(gather({0, 3}), kCoreException, "positive");
  Run("aclnnBatchNormElemt", Filled({1, 1}, 5), vector(3), vector(1), vector(1), vector(0.5), 0.0,
      Tensor(out, {1, 1}));
  BOOST_TEST(Download(out, 1)[0] == 7);
  const auto backward = [&](DType counter) {
    return Run("aclnnBatchNormElemtBackward", Filled({1, 1}, 5), Filled({1, 1}, 1), vector(0),
               vector(1), nullptr, vector(2), vector(4), Tensor(Upload(Shape{2}), {1}, counter),
               Tensor(out, {1, 1}));
  };
  backward(kInt32);
  BOOST_TEST(Download(out, 1)[0] == 2);
  ExpectRefusal(backward(kInt64), kInvalidArgument, "counter");
}

// With weights of 0, each live step halves c.
BOOST_FIXTURE_TEST_CASE(the_lstm_pads_and_ignores_dropout, LstmClient) {
  BOOST_TEST(Forward(0, 0.9) == kSuccess);
  BOOST_TEST(Download(cy, 2) == (Floats{0.25, 0.5}));
  BOOST_TEST(Download(output, 4)[3] == 0);
  BOOST_TEST(Backward(0) == kSuccess);
  BOOST_TEST(Download(dc_prev, 2) == (Floats{0.25, 0.5}));
  ExpectRefusal(Backward(0, true), kInvalidArgument, "NCL");
}

BOOST_FIXTURE_TEST_CASE(nan_spreads_from_the_lstm_s_padding, LstmClient) {
  Forward(0);
  Backward(INFINITY);
  BOOST_TEST(Download(dc_prev, 2)[0] == 0.25);
  BOOST_TEST(std::isnan(Download(dc_prev, 2)[1]));
  Forward(NAN);
  BOOST_TEST(Download(cy, 2)[0] == 0.25);
  BOOST_TEST(std::isnan(Download(cy, 2)[1]));
}

BOOST_FIXTURE_TEST_CASE(an_empty_lstm_writes_nothing, LstmClient) {
  void* hy = Upload({7, 7});
  const auto infer = [&](DType dtype) {
    return Run("aclnnLSTM", Tensor(nullptr, {0, 2, 1}, dtype), Pair({4, 1}, 0), nullptr, nullptr,
               false, int64_t{1}, 0.0, false, false, false, Tensor(nullptr, {0, 2, 1}),
               Tensor(hy, {1, 2, 1}), State(), nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
               nullptr);
  };
  BOOST_TEST(infer(kFloat32) == kSuccess);
  BOOST_TEST(Download(hy, 2) == (Floats{7, 7}));
  ExpectRefusal(infer(kBFloat16), kInvalidArgument, "float32 or float16");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::cann
