// What a caller may rely on about the tape, and about carrying state from call to call.
#include "tests/lstm/tester.h"
#include "tests/support/harness.h"

namespace pullback::test {
namespace {

constexpr const char* kUnread = "reading a tape's fingerprint would make the host wait for the NPU";

void ExpectSameResults(const LstmCall& actual, const LstmCall& expected) {
  const std::vector<Tensor> results = actual.Results();
  for (size_t i = 0; i < results.size(); ++i) {
    ExpectSameBits("result " + std::to_string(i), results[i], expected.Results()[i]);
  }
}

std::vector<LstmCase> EveryKindOfTape() {
  return {{.layers = 3, .bidirectional = true},
          {.dtype = kFloat16, .layers = 2, .projection = 3, .dropout = 0.5},
          {.batch = 3, .dtype = kFloat64, .layers = 2, .lengths = {1, 0, 2}, .resets = true},
          {.batch = 3, .dtype = kBFloat16, .lengths = {3, 1, 1}, .packed = true}};
}

// The forward's inputs alone, of any size: x is one row in memory.
LstmCall Resized(LstmCall call, int64_t steps, int64_t batch) {
  call.x = call.x.View({steps, batch, call.x.shape()[2]}, {0, 0, 1});
  call.h0 = call.c0 = {};
  return call;
}

BOOST_AUTO_TEST_SUITE(lstm_tape)

BOOST_AUTO_TEST_CASE(every_byte_is_written) {
  for (const LstmCase& config : EveryKindOfTape()) {
    const LstmCall call = MakeLstm(config);
    LstmCall zeroed = WithFreshOutputs(call);
    zeroed.tape.SetValues(reference::Zeros(call.tape.shape()));
    ForEachIsa([&](const Target& target) {
      ExpectSameBits("tape", RunLstm(zeroed, target).tape, RunLstm(call, target).tape);
    });
  }
}

// The copy is at another address and alignment, and what the first one was made from is gone.
BOOST_AUTO_TEST_CASE(a_copy_serves_a_second_backward_on_another_context) {
  for (const LstmCase& config : EveryKindOfTape()) {
    const LstmCall call = MakeLstm(config);
    const LstmCall first = RunLstm(call);
    LstmCall second = WithFreshOutputs(call);
    second.y = first.y;
    second.hy = first.hy;
    second.cy = first.cy;
    second.tape = Input(kUInt8, first.tape.values(), {.misalignment = 1});
    for (const Tensor& gone : {first.tape, call.h0, call.c0}) {
      gone.SetValues(reference::Zeros(gone.shape()));
    }
    Target().Run(second.Backward());
    ExpectSameResults(second, first);
  }
}

BOOST_AUTO_TEST_CASE(it_may_have_any_layout) {
  LstmCall call = MakeLstm({.layers = 2});
  const Shape shape = call.tape.shape();
  for (const Layout& layout :
       {Layout{.offset = 3, .misalignment = 1}, Gapped(shape), Reversed(shape)}) {
    call.tape = Output(kUInt8, shape, layout);
    CheckLstm(call, ForEachIsa);
  }
}

BOOST_AUTO_TEST_CASE(the_state_may_be_carried_in_place) {
  for (LstmCase config : EveryKindOfTape()) {
    config.hidden = 40;
    const LstmCall call = MakeLstm(config);
    ForEachTarget([&](const Target& target) {
      LstmCall in_place = WithFreshOutputs(call);
      in_place.hy = in_place.h0 = Clone(call.h0);
      in_place.cy = in_place.c0 = Clone(call.c0);
      target.Run(in_place.Forward());
      target.Run(in_place.Backward());
      ExpectSameResults(in_place, RunLstm(call, target));
    });
  }
}

BOOST_AUTO_TEST_CASE(its_size_is_exact_beyond_32_bits) {
  const LstmCall small = MakeLstm({1, 1, 128, 128, kFloat32, 4, true});
  TapeSize size;
  DefaultTarget().Run(small.MeasureTape(size));
  LstmSpecs specs{};
  DefaultTarget().Run(Resized(small, 600, 583).ForwardInfer(specs));
  BOOST_TEST(specs.tape.shape[0] == size.fixed + (size.per_row * 600 + size.per_sequence) * 583);
  BOOST_TEST(specs.tape.shape[0] > int64_t{1} << 32);
}

BOOST_AUTO_TEST_CASE(a_size_beyond_64_bits_is_refused) {
  const LstmCall small = MakeLstm({1, 1, 1, 16, kFloat32, 4, true});
  LstmSpecs specs{};
  for (const int bits : {28, 31}) {
    const LstmCall huge = Resized(small, int64_t{1} << bits, int64_t{1} << bits);
    ExpectRefusal("lstm", "x", huge.ForwardInfer(specs));
  }
}

BOOST_AUTO_TEST_CASE(a_tape_of_the_wrong_size_is_refused) {
  LstmCall call = RunLstm(MakeLstm({}));
  const int64_t size = call.tape.shape()[0];
  for (const Tensor& bad : {call.tape.View({size - 1}), call.tape.View({size + 1}),
                            call.tape.View({1, size}), Output(kInt32, {size})}) {
    ExpectRefusalWith("lstm", "tape", call.Forward(), call.tape, bad);
    ExpectRefusalWith("lstm_backward", "tape", call.Backward(), call.tape, bad);
    ExpectRefusalWith("lstm_gates", "tape", call.Gates(), call.tape, bad);
  }
}

BOOST_AUTO_TEST_CASE(a_tape_that_no_forward_wrote_is_refused, *CpuOnly(kUnread)) {
  const LstmCall call = MakeLstm({});
  ExpectRefusal("lstm_backward", "tape", call.Backward());
  ExpectRefusal("lstm_gates", "tape", call.Gates());
}

// Each of these leaves every shape as it was.
BOOST_AUTO_TEST_CASE(a_tape_from_other_options_is_refused, *CpuOnly(kUnread)) {
  LstmCall made =
      MakeLstm({3, 3, 4, 5, kFloat32, 2, false, true, 0, 0.5, false, {3, 1, 2}, false, true});
  made.resets.SetValues(reference::Zeros({3, 3}));
  made = RunLstm(made);
  const std::vector<std::function<void(LstmCall&)>> changes = {
      [](LstmCall& call) { call.options.batch_first = 1; },
      [](LstmCall& call) { call.options.dropout = 0.25; },
      [](LstmCall& call) { call.options.train = 0; },
      [](LstmCall& call) { ++call.options.seed; },
      [](LstmCall& call) { call.lengths = Integers(kInt64, {3, 2, 1}); },
      [](LstmCall& call) { call.lengths = {}; },
      [](LstmCall& call) { call.resets = Input(kBool, reference::Full({3, 3}, 1)); }};
  for (size_t i = 0; i < changes.size(); ++i) {
    LstmCall call = made;
    changes[i](call);
    BOOST_TEST_CONTEXT("change " << i) {
      ExpectRefusal("lstm_backward", "tape", call.Backward());
      ExpectRefusal("lstm_gates", "tape", call.Gates());
    }
  }
}

BOOST_AUTO_TEST_CASE(a_tape_from_another_dtype_of_the_same_width_is_refused, *CpuOnly(kUnread)) {
  LstmCall call = MakeLstm({.dtype = kBFloat16});
  call.tape = RunLstm(MakeLstm({.dtype = kFloat16})).tape;
  ExpectRefusal("lstm_backward", "tape", call.Backward());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
