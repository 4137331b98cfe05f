// CANN may fail at any call. Nothing leaks, nothing falls back, and the context stays usable.
#include "tests/ascend/fixture.h"
#include "tests/samples/samples.h"

namespace pullback::test {
namespace {

// Runs `attempt` with its first CANN call failing, then its second, until it makes no more.
// It calls `disarm` where the calls that may fail end.
void FailEachCall(const std::function<void(const std::function<void()>& arm,
                                           const std::function<void()>& disarm)>& attempt) {
  int64_t n = 0;
  for (bool reached = true; reached;) {
    BOOST_TEST_CONTEXT("failing call " << ++n) {
      attempt([&] { cann_fail_call(n); },
              [&] {
                reached = *cann_failed_call() != '\0';
                cann_fail_call(0);
              });
    }
  }
  BOOST_TEST(n > 2);
}

void ExpectInjected(const Error& error) {
  const std::string message = pbk_error_message(error.get());
  const pbk_code code = pbk_error_code(error.get());
  BOOST_TEST_INFO_SCOPE(message);
  BOOST_TEST((code == PBK_DEVICE_FAILURE || code == PBK_OUT_OF_MEMORY));
  BOOST_TEST(message.find("injected failure") != std::string::npos);
}

BOOST_AUTO_TEST_SUITE(failures)

BOOST_AUTO_TEST_CASE(each_call_of_each_op) {
  for (const auto& [name, sample] : Samples()) {
    BOOST_TEST_INFO_SCOPE(name);
    const std::vector<Tensor> expected = ResultsOf(sample(kFloat32));
    FailEachCall([&](const auto& arm, const auto& disarm) {
      const Op first = sample(kFloat32);
      const Op second = sample(kFloat32);
      const LeakCheck leaks;
      const Target target;
      Call call(target.context());
      arm();
      const Error error(first(call), pbk_error_destroy);
      disarm();
      call.Finish();
      if (error) {
        ExpectInjected(error);
        BOOST_TEST(pbk_context_npu_calls(target.context(), PBK_TIER_ROUND_TRIP) == 0);
      } else {  // What failed was only a release, or a question.
        ExpectSameResults(call.Outputs(), expected);
      }
      ExpectSameResults(ResultsOf(second, target), expected);
    });
  }
}

BOOST_AUTO_TEST_CASE(each_call_in_the_life_of_a_tensor_and_its_context) {
  FailEachCall([](const auto& arm, const auto& disarm) {
    const LeakCheck leaks;
    const pbk_tensor_spec spec{{kDLExtDev, 0}, kFloat32, 2, {2, 2}, {1, 2}};
    const std::vector<float> values{1, 2, 3, 4};
    std::vector<float> copy(4);
    const DLTensor source = pbk_host_tensor(values.data(), kDLFloat, 32, 2, spec.shape);
    const DLTensor destination = pbk_host_tensor(copy.data(), kDLFloat, 32, 2, spec.shape);
    Error error(nullptr, pbk_error_destroy);
    arm();
    {
      const Target target;
      pbk_context* context = target.context();
      pbk_tensor* tensor = nullptr;
      error.reset(pbk_tensor_create(context, &spec, &tensor));
      if (!error) error.reset(pbk_copy(context, &source, 0, pbk_tensor_view(tensor)));
      if (!error) error.reset(pbk_copy(context, pbk_tensor_view(tensor), 0, &destination));
      if (!error) error.reset(pbk_context_release_memory(context));
      if (!error) error.reset(pbk_copy(context, &source, 0, pbk_tensor_view(tensor)));
      pbk_tensor_destroy(tensor);
    }
    disarm();
    if (error) return ExpectInjected(error);
    BOOST_TEST(copy == values);
  });
}

BOOST_FIXTURE_TEST_CASE(a_fault_in_a_kernel_surfaces_at_the_next_wait, LeakCheck) {
  const RunSums sums;
  const Target target;
  cann_fail_next_kernel();
  RequireOk(sums.Queue(target.context()));
  ExpectError(pbk_context_synchronize(target.context()), PBK_DEVICE_FAILURE, "507015");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
