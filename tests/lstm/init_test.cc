// pbk_lstm_init and its _infer call.
#include <algorithm>
#include <cmath>

#include "tests/lstm/call.h"
#include "tests/support/harness.h"

namespace pullback::test {
namespace {

struct InitCall {
  explicit InitCall(const LstmCase& config = {}) : input(config.input), hidden(config.hidden) {
    options.num_layers = config.layers;
    options.bias = config.bias ? 1 : 0;
    options.bidirectional = config.bidirectional ? 1 : 0;
    options.dtype = config.dtype;
    options.proj_size = config.projection;
    for (const Shape& shape : ParamShapes(config)) {
      params.push_back(Output(config.dtype, shape, config.output_layout(shape)));
    }
  }

  pbk_error* InitWith(Call& call, const void* any_options) const {
    return pbk_lstm_init(call.context(), input, hidden,
                         static_cast<const pbk_lstm_init_options*>(any_options), flags,
                         call.Out(params), params.size());
  }
  Op Init() const {
    return [this](Call& call) { return InitWith(call, &options); };
  }
  Op Infer(std::vector<pbk_tensor_spec>& specs, size_t capacity, size_t* count) const {
    return [this, &specs, capacity, count](Call& call) {
      return pbk_lstm_init_infer(call.context(), input, hidden, &options, specs.data(), capacity,
                                 count);
    };
  }

  int64_t input;
  int64_t hidden;
  pbk_lstm_init_options options = PBK_LSTM_INIT_OPTIONS_INIT;
  uint32_t flags = 0;
  std::vector<Tensor> params;
};

std::vector<Tensor> Draw(const LstmCase& config, uint64_t seed,
                         const Target& target = DefaultTarget()) {
  InitCall call(config);
  call.options.seed = seed;
  target.Run(call.Init());
  return call.params;
}

BOOST_AUTO_TEST_SUITE(lstm_init)

BOOST_AUTO_TEST_CASE(infer_lists_the_parameters_of_nn_lstm) {
  for (int bits = 0; bits < 16; ++bits) {
    const InitCall call({.dtype = kFloatDTypes[bits % 4],
                         .layers = 1 + bits % 2 * 2,
                         .bidirectional = (bits & 2) != 0,
                         .bias = (bits & 4) != 0,
                         .projection = bits / 8 * 3});
    std::vector<pbk_tensor_spec> specs;
    size_t count = 0;
    DefaultTarget().Run(call.Infer(specs, 0, &count));
    BOOST_TEST_REQUIRE(count == call.params.size());
    specs.resize(count);
    DefaultTarget().Run(call.Infer(specs, count - 1, &count));
    BOOST_TEST(specs.back().ndim == 0);
    DefaultTarget().Run(call.Infer(specs, count, &count));
    for (size_t i = 0; i < count; ++i)
      ExpectSpec(specs[i], call.options.dtype, call.params[i].shape());
  }
}

// Kolmogorov and Smirnov's test, which a uniform sample fails once in a million times.
BOOST_AUTO_TEST_CASE(values_are_uniform_within_the_bound) {
  for (const DLDataType dtype : kFloatDTypes) {
    const LstmCase config{.input = 30, .hidden = 64, .dtype = dtype, .projection = 20};
    for (const Tensor& param : Draw(config, 1)) {
      Array sample = param.values();
      std::ranges::sort(sample.values);
      const auto size = static_cast<double>(sample.size());
      Array quantiles = reference::Iota(sample.shape);
      for (double& value : quantiles.values) value = (2 * (value + 0.5) / size - 1) / 8;
      BOOST_TEST(reference::MaxAbs(sample) <= 1.0 / 8);
      ExpectNear("the sorted sample", sample, quantiles, 2.7 / std::sqrt(size) / 4);
    }
  }
}

BOOST_AUTO_TEST_CASE(each_seed_and_each_parameter_has_its_own_values) {
  const std::vector<Tensor> params = Draw({}, 1);
  BOOST_CHECK(params[2].bytes() != params[3].bytes());
  BOOST_CHECK(params[0].bytes() != Draw({}, 2)[0].bytes());
  BOOST_CHECK(params[0].bytes() != Draw({}, 1 + (uint64_t{1} << 32))[0].bytes());
}

BOOST_AUTO_TEST_CASE(values_follow_from_the_seed_whatever_the_target_and_layout) {
  Random random(0);
  LstmCase config{.input = 70, .hidden = 90, .layers = 2};
  const std::vector<Tensor> expected = Draw(config, 5);
  config.output_layout = random.OutputLayouts();
  ForEachTarget([&](const Target& target) {
    const std::vector<Tensor> params = Draw(config, 5, target);
    for (size_t i = 0; i < params.size(); ++i) ExpectSameBits("params", params[i], expected[i]);
  });
}

BOOST_FIXTURE_TEST_CASE(null_options_are_the_defaults, InitCall) {
  DefaultTarget().Run([&](Call& call) { return InitWith(call, nullptr); });
  ExpectSameBits("w_ih", params[0], Draw({}, 0)[0]);
}

BOOST_FIXTURE_TEST_CASE(bad_parameters_are_refused, InitCall) {
  ExpectCommonRefusals("lstm_init", {}, {{"params[1]", &params[1]}, {"params[3]", &params[3]}},
                       Init());
  for (const Tensor& bad : {Output(kFloat32, {21}), Output(kFloat64, {20}), params[2]}) {
    ExpectRefusalWith("lstm_init", "params[3]", Init(), params[3], bad);
  }
  ExpectUnknownFlagsRefused("lstm_init", Init(), flags);
  ExpectOptionsCanGrow("lstm_init", &options,
                       [&](Call& call, const void* copy) { return InitWith(call, copy); });
  params.pop_back();
  ExpectRefusal("lstm_init", "params", Init());
}

BOOST_AUTO_TEST_CASE(bad_settings_are_refused) {
  const std::vector<std::pair<std::string, std::function<void(InitCall&)>>> faults = {
      {"input_size", [](InitCall& call) { call.input = -1; }},
      {"hidden_size", [](InitCall& call) { call.hidden = 0; }},
      {"hidden_size", [](InitCall& call) { call.hidden = INT64_MAX / 2; }},
      {"options.num_layers", [](InitCall& call) { call.options.num_layers = 0; }},
      {"options.proj_size", [](InitCall& call) { call.options.proj_size = -1; }},
      {"options.dtype", [](InitCall& call) { call.options.dtype = kInt32; }}};
  std::vector<pbk_tensor_spec> specs(4);
  size_t count = 0;
  for (const auto& [name, spoil] : faults) {
    InitCall call;
    spoil(call);
    ExpectRefusal("lstm_init", name, call.Init());
    ExpectRefusal("lstm_init", name, call.Infer(specs, specs.size(), &count));
  }
  ExpectRefusal("lstm_init", "param_count", InitCall().Infer(specs, specs.size(), nullptr));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
