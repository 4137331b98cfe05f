#include "tests/lstm/tester.h"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "tests/reference/sequence.h"
#include "tests/support/harness.h"

namespace pullback::test {
namespace {

Shape WholeNumbers(const Tensor& tensor) {
  const Array array = tensor.values();
  return {array.values.begin(), array.values.end()};
}

Array ToTimeMajor(const LstmCall& call, const Array& sequences) {
  if (call.batch_sizes) return reference::Unpack(sequences, WholeNumbers(call.batch_sizes));
  return call.options.batch_first != 0 ? reference::SwapTimeAndBatch(sequences) : sequences;
}

Array FromTimeMajor(const LstmCall& call, const Array& sequences) {
  if (call.batch_sizes) return reference::Pack(sequences, WholeNumbers(call.batch_sizes));
  return ToTimeMajor(call, sequences);
}

Array ValuesOrZeros(const Tensor& tensor, const Shape& shape) {
  return tensor ? tensor.values() : reference::Zeros(shape);
}

std::string Describe(const LstmCall& call) {
  std::ostringstream text;
  text << "x " << ToString(call.x) << ", w_hh " << ToString(call.params[1]) << ", "
       << call.params.size() << " params, " << call.options.num_layers << " layers, bidirectional "
       << call.options.bidirectional << ", batch_first " << call.options.batch_first << ", dropout "
       << call.options.dropout << ", batch_sizes " << ToString(call.batch_sizes) << ", lengths "
       << ToString(call.lengths) << ", resets " << ToString(call.resets) << ", flags "
       << call.flags;
  return text.str();
}

// Holds the reference's results for one call, in the call's own form.
class Tester {
 public:
  explicit Tester(const LstmCall& call)
      : call_(call),
        lstm_(ReferenceInputs(call)),
        outputs_(reference::LstmForward(lstm_, saved_)),
        gradients_(reference::LstmBackward(lstm_, saved_, ReferenceGrads(call))) {
    outputs_.y = FromTimeMajor(call, outputs_.y);
    gradients_.x = FromTimeMajor(call, gradients_.x);
    for (size_t i = 0; i < call.grad_params.size(); ++i) {
      if (call.flags != PBK_ACCUMULATE || !call.grad_params[i]) continue;
      gradients_.params[i] = reference::Add(gradients_.params[i], call.grad_params[i].values());
    }
    for (size_t i = 0; i < call.gates.size(); ++i) {
      reference_gates_.push_back(Input(
          dtype(), reference::FillPadding(saved_[i], lstm_.lengths, NAN), call.gates[i].layout()));
    }
  }

  void CheckSpecs() const {
    LstmSpecs specs{};
    DefaultTarget().Run(call_.ForwardInfer(specs));
    DefaultTarget().Run(call_.BackwardInfer(specs));
    ExpectSpec(specs.y, dtype(), outputs_.y.shape);
    ExpectSpec(specs.grad_x, dtype(), call_.x.shape());
    for (const auto* spec : {&specs.hy, &specs.grad_h0}) ExpectSpec(*spec, dtype(), lstm_.h0.shape);
    for (const auto* spec : {&specs.cy, &specs.grad_c0}) ExpectSpec(*spec, dtype(), lstm_.c0.shape);
    for (size_t i = 0; i < call_.params.size(); ++i) {
      ExpectSpec(specs.grad_params[i], dtype(), call_.params[i].shape());
    }
    TapeSize size;
    DefaultTarget().Run(call_.MeasureTape(size));
    const int64_t rows = call_.batch_sizes ? call_.x.shape()[0] : PaddedRows();
    ExpectSpec(specs.tape, kUInt8,
               {size.fixed + size.per_row * rows + size.per_sequence * lstm_.x.shape[1]});
    if (call_.gates.empty()) return;
    DefaultTarget().Run(call_.GatesInfer(specs));
    ExpectSpec(specs.gate, dtype(), saved_[0].shape);
  }

  void Check(const Target& target) const {
    const LstmCall trained = RunLstm(call_, target);
    CompareOutputs(trained);
    CompareGradients(trained);
    BOOST_TEST_CONTEXT("without a tape") { CheckInference(target); }
    if (call_.gates.empty()) return;
    CheckGates(trained, target);
    BOOST_TEST_CONTEXT("from gates") { CheckBackwardFromGates(target); }
  }

 private:
  DLDataType dtype() const { return call_.x.dtype(); }
  int64_t PaddedRows() const { return lstm_.x.shape[0] * lstm_.x.shape[1]; }

  // The forget gate keeps errors from piling up over time, so they grow only with depth, and with
  // the `rows` that a parameter's gradient sums. Each layer rounds in its sums and activations; in
  // 16 bits, what counts is that h and the three gates behind it are rounded as they are stored.
  // The terms are of the size of a half-open gate, even where they cancel.
  void Compare(const std::string& name, const Tensor& actual, const Array& expected,
               int64_t rows = 1) const {
    if (!actual) return;
    constexpr int64_t kActivationRoundings = 16;
    const int64_t per_layer =
        dtype().bits == 16 ? 4 : kActivationRoundings + lstm_.x.shape[2] + 4 * lstm_.c0.shape[2];
    const double magnitude = std::max(reference::MaxAbs(expected), 0.5 * std::sqrt(rows));
    ExpectClose(name, actual, expected, {dtype(), lstm_.layers * per_layer, {{}, {magnitude}}});
  }

  void ExpectZeroPadding(const std::string& name, const Tensor& sequences) const {
    if (!sequences || !call_.lengths) return;
    const Array values = ToTimeMajor(call_, sequences.values());
    ExpectNear(name + " in the padding", values, reference::FillPadding(values, lstm_.lengths, 0),
               0);
  }

  void CompareOutputs(const LstmCall& result) const {
    Compare("y", result.y, outputs_.y);
    Compare("hy", result.hy, outputs_.hy);
    Compare("cy", result.cy, outputs_.cy);
    ExpectZeroPadding("y", result.y);
  }

  void CompareGradients(const LstmCall& result) const {
    Compare("grad_x", result.grad_x, gradients_.x);
    Compare("grad_h0", result.grad_h0, gradients_.h0);
    Compare("grad_c0", result.grad_c0, gradients_.c0);
    for (size_t i = 0; i < result.grad_params.size(); ++i) {
      Compare("grad_params[" + std::to_string(i) + "]", result.grad_params[i], gradients_.params[i],
              PaddedRows());
    }
    ExpectZeroPadding("grad_x", result.grad_x);
  }

  void CheckInference(const Target& target) const {
    LstmCall result = call_;
    for (Tensor* output : {&result.y, &result.hy, &result.cy}) *output = Clone(*output);
    result.tape = {};
    result.flags = 0;
    target.Run(result.Forward());
    CompareOutputs(result);
  }

  void CheckGates(LstmCall trained, const Target& target) const {
    for (Tensor& gate : trained.gates) gate = Clone(gate);
    trained.flags = 0;
    target.Run(trained.Gates());
    for (size_t i = 0; i < saved_.size(); ++i) {
      Compare("gates[" + std::to_string(i) + "]", trained.gates[i], saved_[i]);
    }
  }

  void CheckBackwardFromGates(const Target& target) const {
    LstmCall result = call_;
    result.tape = {};
    result = WithFreshOutputs(result);
    result.gates = reference_gates_;
    target.Run(result.BackwardFromGates());
    CompareGradients(result);
  }

  LstmCall call_;
  reference::Lstm lstm_;
  reference::LstmSaved saved_;
  reference::LstmOutputs outputs_;
  reference::LstmGradients gradients_;
  std::vector<Tensor> reference_gates_;  // NaN at dead steps, which must never be read.
};

}  // namespace

reference::Lstm ReferenceInputs(const LstmCall& call) {
  reference::Lstm lstm{.x = ToTimeMajor(call, call.x.values()),
                       .layers = call.options.num_layers,
                       .directions = call.options.bidirectional != 0 ? 2 : 1,
                       .dropout = call.options.train != 0 ? call.options.dropout : 0,
                       .seed = call.options.seed};
  const int64_t cells = lstm.layers * lstm.directions;
  const int64_t batch = lstm.x.shape[1];
  const Shape& w_hh = call.params[1].shape();
  lstm.h0 = ValuesOrZeros(call.h0, {cells, batch, w_hh[1]});
  lstm.c0 = ValuesOrZeros(call.c0, {cells, batch, w_hh[0] / 4});
  for (const Tensor& param : call.params) lstm.params.push_back(param.values());
  if (call.batch_sizes) lstm.lengths = reference::CountAbove(WholeNumbers(call.batch_sizes), batch);
  if (call.lengths) lstm.lengths = WholeNumbers(call.lengths);
  if (call.resets) lstm.resets = call.resets.values();
  return lstm;
}

reference::LstmOutputs ReferenceGrads(const LstmCall& call) {
  const reference::Lstm lstm = ReferenceInputs(call);
  const Shape y = {lstm.x.shape[0], lstm.x.shape[1], lstm.directions * lstm.h0.shape[2]};
  return {.y = call.grad_y ? ToTimeMajor(call, call.grad_y.values()) : reference::Zeros(y),
          .hy = ValuesOrZeros(call.grad_hy, lstm.h0.shape),
          .cy = ValuesOrZeros(call.grad_cy, lstm.c0.shape)};
}

void CheckLstm(const LstmCall& call, Targets targets) {
  BOOST_TEST_CONTEXT(Describe(call)) {
    const Tester tester(call);
    tester.CheckSpecs();
    targets([&](const Target& target) { tester.Check(target); });
  }
}

void CheckLstm(const LstmCase& config, Targets targets) { CheckLstm(MakeLstm(config), targets); }

}  // namespace pullback::test
