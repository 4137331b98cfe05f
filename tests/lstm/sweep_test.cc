// Every mode, and sizes round every edge of the kernels, against the reference.
#include <algorithm>
#include <functional>

#include "tests/lstm/tester.h"
#include "tests/support/harness.h"

namespace pullback::test {
namespace {

BOOST_AUTO_TEST_SUITE(lstm_sweep)

BOOST_AUTO_TEST_CASE(every_hidden_size_up_to_a_tile_and_beyond) {
  for (const DLDataType dtype : kFloatDTypes) {
    for (int64_t hidden = 1; hidden <= 34; ++hidden)
      CheckLstm({3, 7, 5, hidden, dtype}, ForEachIsa);
    for (const int64_t hidden : {63, 64, 65}) CheckLstm({3, 7, 5, hidden, dtype}, ForEachIsa);
  }
}

BOOST_AUTO_TEST_CASE(every_batch_input_and_projection_size_up_to_a_few_tiles) {
  for (int64_t size = 1; size <= 34; ++size) {
    CheckLstm({3, size, 5, 19}, ForEachIsa);
    CheckLstm({3, 7, size, 19}, ForEachIsa);
    CheckLstm({.batch = 7, .hidden = 35, .projection = size}, ForEachIsa);
  }
}

BOOST_AUTO_TEST_CASE(sizes_round_each_cache_block) {
  for (const int64_t size : {127, 128, 129, 257}) CheckLstm({2, 7, 9, size}, ForEachIsa);
  for (const int64_t size : {255, 256, 257, 513}) {
    CheckLstm({2, 7, size, 9}, ForEachIsa);
    CheckLstm({2, size, 7, 9}, ForEachIsa);
  }
}

BOOST_AUTO_TEST_CASE(wide_layers) {
  CheckLstm({3, 13, 70, 300});
  CheckLstm({3, 1, 20, 390, kBFloat16}, ForEachIsa);
  CheckLstm({.batch = 9, .hidden = 530, .dtype = kFloat64, .projection = 70}, ForEachIsa);
}

BOOST_AUTO_TEST_CASE(a_single_step) {
  for (const int64_t batch : {1, 2, 40}) {
    CheckLstm({1, batch, 33, 70, kFloat32, 2});
    CheckLstm({1, batch, 33, 70, kFloat16, 2, true}, ForEachIsa);
  }
}

BOOST_AUTO_TEST_CASE(thousands_of_rows) {
  Random random(0);
  CheckLstm({70, 31, 9, 17, kFloat32, 2, true});
  CheckLstm({1100, 1, 6, 8, kFloat32, 1, true}, ForEachIsa);
  CheckLstm({2, 1100, 6, 8}, ForEachIsa);
  for (const DLDataType dtype : {kFloat32, kFloat16}) {
    LstmCase config{.steps = 90, .batch = 29, .dtype = dtype, .layers = 2, .dropout = 0.2};
    config.lengths = DrawLengths(random, config.steps, config.batch, false);
    config.resets = config.batch_first = config.accumulate = true;
    CheckLstm(config, ForEachIsa);
    config.lengths = DrawLengths(random, config.steps, config.batch, true);
    config.resets = false;
    config.packed = config.bidirectional = true;
    CheckLstm(config, ForEachIsa);
  }
}

// A small LSTM on 32 sequences and 1024 rows or more sums its gradients in groups of sequences.
BOOST_AUTO_TEST_CASE(groups_of_sequences) {
  Random random(0);
  CheckLstm({64, 32, 2, 33}, ForEachIsa);
  CheckLstm({64, 32, 2, 17, kFloat64}, ForEachIsa);
  CheckLstm({.steps = 4, .batch = 1100, .accumulate = true}, ForEachIsa);
  for (const DLDataType dtype : {kFloat32, kBFloat16}) {
    LstmCase config{.steps = 60, .batch = 150, .dtype = dtype, .layers = 2, .dropout = 0.2};
    config.lengths = DrawLengths(random, config.steps, config.batch, false);
    config.resets = config.accumulate = true;
    CheckLstm(config, ForEachIsa);
    config.resets = config.accumulate = false;
    config.bidirectional = true;
    CheckLstm(config, ForEachIsa);
  }
  // Hundreds of short sequences share the last group, and outnumber the rows of its usual room.
  LstmCase uneven{
      .steps = 40, .batch = 1000, .lengths = std::vector<int64_t>(1000, 1), .packed = true};
  std::fill_n(uneven.lengths.begin(), 30, uneven.steps);
  CheckLstm(uneven, ForEachIsa);
}

BOOST_AUTO_TEST_CASE(projections_of_few_columns) {
  for (const int64_t projection : {1, 2, 5, 8}) {
    CheckLstm({.steps = 5, .batch = 7, .hidden = 130, .projection = projection}, ForEachIsa);
  }
}

// Each layer reuses the scratch memory of the one before, whose sizes differ.
BOOST_AUTO_TEST_CASE(deep_and_bidirectional) {
  for (const int32_t layers : {3, 4}) {
    CheckLstm({4, 2, 7, 3, kFloat64, layers, true});
    CheckLstm({4, 2, 2, 5, kFloat64, layers, true});
  }
}

BOOST_AUTO_TEST_CASE(nothing_to_compute) {
  for (const bool accumulate : {false, true}) {
    CheckLstm({.steps = 0, .layers = 2, .accumulate = accumulate}, ForEachIsa);
    CheckLstm({.batch = 0, .layers = 2, .accumulate = accumulate}, ForEachIsa);
    CheckLstm({.layers = 2, .lengths = {0, 0}, .accumulate = accumulate}, ForEachIsa);
  }
}

void CheckEachGradientAlone(const LstmCase& config, Targets targets) {
  const LstmCall all = MakeLstm(config);
  LstmCall none = all;
  none.grad_x = none.grad_h0 = none.grad_c0 = {};
  none.grad_params.assign(all.params.size(), {});
  CheckLstm(none, targets);
  for (Tensor LstmCall::* output : {&LstmCall::grad_x, &LstmCall::grad_h0, &LstmCall::grad_c0}) {
    LstmCall one = none;
    one.*output = all.*output;
    CheckLstm(one, targets);
  }
  for (size_t i = 0; i < all.params.size(); ++i) {
    LstmCall one = none;
    one.grad_params[i] = all.grad_params[i];
    CheckLstm(one, targets);
  }
}

BOOST_AUTO_TEST_CASE(each_gradient_alone) {
  CheckEachGradientAlone({.layers = 2, .bidirectional = true, .projection = 3}, ForEachIsa);
  CheckEachGradientAlone({.steps = 32, .batch = 32}, ForEachTarget);
}

BOOST_AUTO_TEST_CASE(dropout_is_off_outside_training_and_needs_no_seed) {
  LstmCall call = MakeLstm({.layers = 2, .dropout = 0.5});
  call.options.train = call.options.has_seed = 0;
  CheckLstm(call, ForEachIsa);
}

BOOST_AUTO_TEST_CASE(random_small_calls) {
  ForEachSeed(600, [](Random& random) { CheckLstm(DrawLstm(random, 9), ForEachIsa); });
}

BOOST_AUTO_TEST_CASE(random_large_calls) {
  ForEachSeed(20, [](Random& random) { CheckLstm(DrawLstm(random, 70)); });
}

BOOST_AUTO_TEST_CASE(same_bits_on_any_threads, *CpuOnly("an NPU uses none of the threads")) {
  Random random(0);
  const std::vector<LstmCase> cases = {
      {12, 37, 50, 70, kFloat32, 2, true},
      {6, 1, 40, 400},
      {40, 33, 20, 40, kBFloat16},
      {50, 35, 3, 90, kFloat32, 1, true},
      {.steps = 50, .batch = 140, .layers = 2, .lengths = DrawLengths(random, 50, 140, false)},
      {.steps = 9,
       .batch = 50,
       .hidden = 90,
       .layers = 2,
       .projection = 40,
       .dropout = 0.5,
       .lengths = DrawLengths(random, 9, 50, false),
       .resets = true},
      {.steps = 20,
       .batch = 30,
       .hidden = 64,
       .dtype = kFloat64,
       .bidirectional = true,
       .lengths = DrawLengths(random, 20, 30, true),
       .packed = true,
       .accumulate = true}};
  for (const LstmCase& config : cases) {
    BOOST_TEST_CONTEXT("hidden size " << config.hidden) {
      const LstmCall call = MakeLstm(config);
      ExpectSameBitsOnAnyThreads([&](const Target& target) {
        const LstmCall result = RunLstm(call, target);
        std::vector<Tensor> outputs = result.Results();
        outputs.push_back(result.tape);
        return outputs;
      });
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
