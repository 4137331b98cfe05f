// Installations that lack something. Each case runs only by name, in a process set up for it.
#include "tests/ascend/fixture.h"
#include "tests/samples/samples.h"

namespace pullback::test {
namespace {

using boost::unit_test::disabled;

void ExpectRunsIn(const std::string& name, pbk_tier tier, const Target& target) {
  const Sample& sample = Samples().at(name);
  const NpuWatch watch(target.context());
  const std::vector<Tensor> results = ResultsOf(sample(kFloat32), target);
  BOOST_TEST(watch.calls(tier) == 1);
  ExpectResultsOfCpu(results, sample, kFloat32);
}

void ExpectFails(const std::string& name, pbk_code code, const std::string& text,
                 const Target& target) {
  Call call(target.context());
  ExpectError(Samples().at(name)(kFloat32)(call), code, text);
  call.Finish();
  call.ExpectNothingWritten();
}

// Each way to the NPU says why not, every time, and the CPU is as good as ever.
void ExpectUnavailable(const std::string& text) {
  ExpectError(pbk_npu_query(nullptr, nullptr, nullptr), PBK_DEVICE_UNAVAILABLE, text);
  const pbk_tensor_spec spec{{kDLExtDev, 0}, kFloat32, 1, {1}};
  pbk_tensor* tensor = nullptr;
  ExpectError(pbk_tensor_create(DefaultTarget().context(), &spec, &tensor), PBK_DEVICE_UNAVAILABLE,
              text);
  const ScopedCpu cpu;
  const Tensor x = Input(kFloat32, {{1}, {1}}).OnAnotherDevice();
  Call call(DefaultTarget().context());
  ExpectError(pbk_matmul(call.context(), call.In(x), call.In(x), 0,
                         call.Out(Output(kFloat32, {}).OnAnotherDevice())),
              PBK_DEVICE_UNAVAILABLE, text);
  DefaultTarget().Run(Samples().at("matmul")(kFloat32));
}

BOOST_AUTO_TEST_CASE(no_cann, *disabled()) {
  ExpectUnavailable("libacl_rt.so");
  ExpectUnavailable("set_env.sh");
}

BOOST_AUTO_TEST_CASE(no_device, *disabled()) { ExpectUnavailable("no NPU"); }

BOOST_AUTO_TEST_CASE(no_runtime_symbol, *disabled()) {
  ExpectUnavailable("lacks aclrtMemcpyAsync");
}

BOOST_AUTO_TEST_CASE(no_matmul_symbol, *disabled()) {
  ExpectRunsIn("matmul_backward", PBK_TIER_ROUND_TRIP, DefaultTarget());
  const Target strict = WithoutFallback();
  ExpectFails("matmul_backward", PBK_UNSUPPORTED, "lacks aclnnMatmul", strict);
  ExpectRunsIn("repeat_interleave", PBK_TIER_DEDICATED, strict);
}

BOOST_AUTO_TEST_CASE(no_matmul_kernel, *disabled()) {
  ExpectFails("matmul", PBK_DEVICE_FAILURE, "aclnnMatmul failed with 561003", DefaultTarget());
  BOOST_TEST(pbk_context_npu_calls(DefaultTarget().context(), PBK_TIER_ROUND_TRIP) == 0);
}

// The first use makes calls that no later one does. After each failure it starts again.
BOOST_AUTO_TEST_CASE(a_failing_start, *disabled()) {
  const RunSums sums;
  const Target target;
  for (const int64_t n : {1, 2, 4}) {
    cann_fail_call(n);
    ExpectError(sums.Queue(target.context()), PBK_DEVICE_UNAVAILABLE, "injected failure");
  }
  RequireOk(sums.Queue(target.context()));
  RequireOk(pbk_context_synchronize(target.context()));
  BOOST_TEST(sums.IsDone());
  ExpectNoViolation();
}

}  // namespace
}  // namespace pullback::test
