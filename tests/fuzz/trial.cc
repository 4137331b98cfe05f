#include "tests/fuzz/trial.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "tests/batch_norm/expected.h"
#include "tests/batch_norm/tester.h"
#include "tests/confusion_transpose/tester.h"
#include "tests/fuzz/mutator.h"
#include "tests/lstm/tester.h"
#include "tests/matmul/tester.h"
#include "tests/reference/matmul.h"
#include "tests/repeat_interleave/tester.h"

namespace pullback::test {
namespace {

void Extend(std::vector<Tensor*>& pointers, std::vector<Tensor>& tensors) {
  for (Tensor& tensor : tensors) pointers.push_back(&tensor);
}

class Trial {
 public:
  explicit Trial(std::span<const uint8_t> script) : random_(script) {}

  Verdicts Run() {
    constexpr std::array kFamilies{&Trial::Matmul,    &Trial::Repeat, &Trial::Transpose,
                                   &Trial::BatchNorm, &Trial::Lstm,   &Trial::LstmInit};
    (this->*random_.Pick(kFamilies))();
    return verdicts_;
  }

 private:
  bool Accepts(const Op& op) {
    Call call(DefaultTarget().context());
    const Error error(op(call), pbk_error_destroy);
    call.Finish();
    if (!error) {
      call.ExpectOnlyOutputsWritten();
      ++verdicts_.accepted;
      return true;
    }
    const pbk_code code = pbk_error_code(error.get());
    BOOST_CHECK_MESSAGE(code == PBK_INVALID_ARGUMENT || code == PBK_UNSUPPORTED,
                        pbk_error_message(error.get()));
    call.ExpectNothingWritten();
    ++verdicts_.refused;
    return false;
  }

  void Matmul() {
    MatmulCall call = DrawMatmul(random_, random_.Pick({4, 4, 20, 70}));
    mutator_.Spoil({{&call.a, &call.b, &call.grad},
                    {&call.out, &call.grad_a, &call.grad_b},
                    {},
                    {mutator_.Any(call.flags)}});
    MatmulCall forward{call.a, call.b, call.out};
    if (Accepts(forward.Forward())) {
      const Shape out = reference::MatmulShape(call.a.shape(), call.b.shape());
      forward.grad = Input(call.a.dtype(), reference::Zeros(out));
      CheckMatmul(forward, ForEachIsa);
    }
    call.out = {};
    if (Accepts(call.Backward())) CheckMatmul(call, ForEachIsa);

    mutator_.Inflate({&call.a, &call.b, &call.grad});
    Accepts(call.ForwardInfer(&spec_));
    Accepts(call.BackwardInfer(&spec_, &spec_));
  }

  void Repeat() {
    RepeatCall call(DrawRepeat(random_));
    // It may take the place of grad, and the sums of its random bits would overflow.
    if (call.grad) call.x.SetValues(random_.Uniform(call.x.shape()));
    mutator_.Spoil(
        {{&call.x, &call.grad},
         {&call.out, &call.grad_x},
         {&call.repeats},
         {mutator_.Any(call.flags), mutator_.Any(call.dim), mutator_.Any(call.input_shape)}});
    if (Accepts(call.Forward()) && HasElements(call.out)) call.CheckForward(ForEachIsa);
    if (Accepts(call.Backward()) && HasElements(call.grad_x)) call.CheckBackward(ForEachIsa);

    mutator_.Inflate({&call.x, &call.grad});
    if (random_.Chance(0.3)) call.output_size = mutator_.AnyInteger();
    Accepts(call.ForwardInfer(&spec_));
    Accepts(call.BackwardInfer(&spec_));
  }

  void Transpose() {
    TransposeCall call = random_.Pick(MakeTranspose(DrawTranspose(random_)));
    mutator_.Spoil({{&call.input},
                    {&call.output},
                    {},
                    {mutator_.Any(call.flags), mutator_.Any(call.perm), mutator_.Any(call.shape),
                     mutator_.Any(call.transpose_first)}});
    if (Accepts(call.Compute()) && call.output) call.Check(ForEachIsa);
    if (Accepts(CopyOp(call.input, call.output)) && call.output) {
      ExpectSameBits("destination", call.output, call.input);
    }

    mutator_.Inflate({&call.input});
    if (!call.shape.empty()) call.shape.back() = -1;
    Accepts(call.Infer(&spec_));
  }

  void BatchNorm() {
    BatchNormCalls calls = DrawBatchNorm(random_).Make();
    auto& [s, e, r, b] = calls;
    GatherStats g = DrawGatherStats(random_);
    Try(s, {{&s.x}, {&s.mean, &s.invstd}, {}, {mutator_.Any(s.eps)}});
    Try(g, {{&g.mean, &g.invstd},
            {&g.running_mean, &g.running_var, &g.global_mean, &g.global_invstd},
            {&g.counts},
            {mutator_.Any(g.eps), mutator_.Any(g.momentum)}});
    Try(e, {{&e.x, &e.weight, &e.bias, &e.mean, &e.invstd}, {&e.out}});
    Try(r, {{&r.grad, &r.x, &r.mean, &r.invstd},
            {&r.sum_dy, &r.sum_dy_xmu, &r.grad_weight, &r.grad_bias}});
    Try(b, {{&b.grad, &b.x, &b.mean, &b.invstd, &b.weight, &b.sum_dy, &b.sum_dy_xmu},
            {&b.grad_x},
            {&b.counts}});

    mutator_.Inflate({&s.x});
    Accepts([&, x = s.x](Call& call) {
      return pbk_batch_norm_elemt_infer(call.context(), call.WithoutData(x), &spec_);
    });
  }

  template <class BatchNormCall>
  void Try(BatchNormCall& call, Arguments arguments) {
    arguments.settings.push_back(mutator_.Any(call.flags));
    mutator_.Spoil(arguments);
    if (!Accepts(call)) return;
    const ExpectedOutputs expected = Predict(call);
    DefaultTarget().Run(call);  // Again, since running statistics start from what they hold.
    ExpectOutputs(call.outputs(), expected);
  }

  void Lstm() {
    LstmCall call = DrawLstm(random_, random_.Pick({3, 3, 9, 20}));
    for (const Tensor& padded : {call.x, call.grad_y}) {  // Other lengths would bring in its NaN.
      if (!padded) continue;
      Array values = padded.values();
      std::ranges::replace_if(values.values, [](double v) { return std::isnan(v); }, 0.5);
      padded.SetValues(values);
    }
    pbk_lstm_options& options = call.options;
    Arguments arguments{
        {&call.x, &call.h0, &call.c0, &call.grad_y, &call.grad_hy, &call.grad_cy},
        {&call.y, &call.hy, &call.cy, &call.tape, &call.grad_x, &call.grad_h0, &call.grad_c0},
        {&call.batch_sizes, &call.lengths, &call.resets},
        {mutator_.Any(call.flags), mutator_.Any(options.num_layers),
         mutator_.Any(options.bidirectional), mutator_.Any(options.batch_first),
         mutator_.Any(options.train), mutator_.Any(options.dropout), mutator_.Any(options.has_seed),
         mutator_.Any(options.seed), [&] { options.struct_size = random_.Integer(0, 16); }}};
    if (random_.Chance(0.3)) Extend(arguments.inputs, call.params);
    if (random_.Chance(0.2)) Extend(arguments.outputs, call.grad_params);
    if (random_.Chance(0.2)) Extend(arguments.outputs, call.gates);
    mutator_.Spoil(arguments);
    if (const std::optional<LstmCall> accepted = AcceptedPart(call))
      CheckLstm(*accepted, ForEachIsa);

    std::vector<Tensor*> sized = {&call.x, &call.h0, &call.c0};
    Extend(sized, call.params);
    mutator_.Inflate(sized);
    LstmSpecs specs{};
    TapeSize size;
    for (const Op& op : {call.ForwardInfer(specs), call.BackwardInfer(specs),
                         call.GatesInfer(specs), call.MeasureTape(size)}) {
      Accepts(op);
    }
  }

  // Makes each call of an LSTM, and drops the arguments of those that are refused.
  std::optional<LstmCall> AcceptedPart(LstmCall call) {
    const uint32_t backward_flags = std::exchange(call.flags, 0);
    if (!Accepts(call.Forward())) call.y = call.hy = call.cy = call.tape = {};
    LstmSpecs specs{};
    if (!Accepts(call.ForwardInfer(specs))) return std::nullopt;
    if (!call.tape) call.tape = Output(kUInt8, {specs.tape.shape[0]});
    if (!Accepts(call.Forward())) return std::nullopt;
    if (!Accepts(call.Gates())) call.gates = {};
    call.flags = backward_flags;
    if (!Accepts(call.BackwardFromGates())) call.gates = {};
    if (Accepts(call.Backward())) return call;
    call.grad_y = call.grad_hy = call.grad_cy = call.grad_x = call.grad_h0 = call.grad_c0 = {};
    call.grad_params = call.gates = {};
    call.flags = 0;
    return call;
  }

  void LstmInit() {
    LstmCase config{.dtype = random_.Pick(kFloatDTypes)};
    pbk_lstm_init_options options = PBK_LSTM_INIT_OPTIONS_INIT;
    options.dtype = config.dtype;
    std::vector<Tensor> params;
    for (const Shape& shape : ParamShapes(config)) params.push_back(Output(config.dtype, shape));
    Arguments arguments{.settings = {mutator_.Any(config.input), mutator_.Any(config.hidden),
                                     mutator_.Any(options.num_layers), mutator_.Any(options.bias),
                                     mutator_.Any(options.bidirectional),
                                     mutator_.Any(options.proj_size),
                                     mutator_.Any(options.dtype.bits), mutator_.Any(options.seed)}};
    Extend(arguments.inputs, params);
    mutator_.Spoil(arguments);
    size_t count = 0;
    Accepts([&](Call& call) {
      return pbk_lstm_init_infer(call.context(), config.input, config.hidden, &options, &spec_, 1,
                                 &count);
    });
    const Op init = [&](Call& call) {
      return pbk_lstm_init(call.context(), config.input, config.hidden, &options, 0,
                           call.Out(params), params.size());
    };
    if (!Accepts(init)) return;
    for (const Tensor& param : params) {
      if (!param) continue;
      const double bound = Round(param.dtype(), 1 / std::sqrt(config.hidden));
      ExpectNear("a parameter", param.values(), reference::Zeros(param.shape()), bound);
    }
  }

  // The reference takes time by the counts, which only the elements of a result keep small.
  static bool HasElements(const Tensor& tensor) {
    return tensor && reference::ElementCount(tensor.shape()) > 0;
  }

  Random random_;
  Mutator mutator_{random_};
  pbk_tensor_spec spec_{};
  Verdicts verdicts_;
};

}  // namespace

Verdicts RunTrial(std::span<const uint8_t> script) { return Trial(script).Run(); }

}  // namespace pullback::test
