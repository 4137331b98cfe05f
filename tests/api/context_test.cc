// Contexts, their options, and the environment variables that they read.
#include <atomic>
#include <thread>

#include "tests/support/harness.h"
#include "tests/support/workload.h"

namespace pullback::test {
namespace {

pbk_error* CreateAndDestroy(const void* options) {
  pbk_context* context = nullptr;
  pbk_error* error = pbk_context_create(static_cast<const pbk_context_options*>(options), &context);
  BOOST_TEST((context == nullptr) == (error != nullptr));
  pbk_context_destroy(context);
  return error;
}

void ExpectCreationRefused(const std::string& argument, const pbk_context_options* options) {
  ExpectRefusal("context_create", argument, [&](Call&) { return CreateAndDestroy(options); });
}

int32_t ThreadsOf(const Target& target) { return pbk_context_threads(target.context()); }
std::string IsaOf(const Target& target) { return pbk_context_isa(target.context()); }

bool Computes(pbk_context* context) {
  static const Workload work;
  static const std::vector<uint32_t> expected = work.Run(WithThreads(1).context());
  return !expected.empty() && work.Run(context) == expected;
}

BOOST_AUTO_TEST_SUITE(context)

BOOST_AUTO_TEST_CASE(null_options_are_the_defaults) {
  pbk_context* context = nullptr;
  RequireOk(pbk_context_create(nullptr, &context));
  BOOST_TEST(pbk_context_threads(context) == ThreadsOf(Target()));
  BOOST_TEST(pbk_context_isa(context) == IsaOf(Target()));
  pbk_context_destroy(context);
}

BOOST_AUTO_TEST_CASE(null_handles) {
  BOOST_TEST(pbk_context_threads(nullptr) == 0);
  BOOST_TEST(pbk_context_isa(nullptr) == "");
  pbk_context_destroy(nullptr);
  ExpectRefusal("context_create", "out",
                [](Call&) { return pbk_context_create(nullptr, nullptr); });
  ExpectRefusal("context_release_memory", "context",
                [](Call&) { return pbk_context_release_memory(nullptr); });
}

BOOST_AUTO_TEST_CASE(bad_options) {
  const auto refuse = [](const char* name, int32_t pbk_context_options::* field, int32_t value) {
    pbk_context_options options = PBK_CONTEXT_OPTIONS_INIT;
    options.*field = value;
    ExpectCreationRefused(name, &options);
  };
  refuse("threads", &pbk_context_options::threads, -1);
  refuse("threads", &pbk_context_options::threads, INT32_MAX);
  refuse("fallback", &pbk_context_options::fallback, 2);
  refuse("fallback", &pbk_context_options::fallback, -1);
  refuse("npu_device", &pbk_context_options::npu_device, -1);
}

BOOST_AUTO_TEST_CASE(options_can_grow) {
  const pbk_context_options options = PBK_CONTEXT_OPTIONS_INIT;
  ExpectOptionsCanGrow("context_create", &options,
                       [](Call&, const void* copy) { return CreateAndDestroy(copy); });
}

BOOST_AUTO_TEST_CASE(an_npu_is_untouched_until_it_is_used) {
  pbk_context_options options = PBK_CONTEXT_OPTIONS_INIT;
  options.npu_device = 99;
  options.fallback = PBK_FALLBACK_FORBID;
  BOOST_TEST(Computes(Target(options).context()));
}

BOOST_AUTO_TEST_CASE(threads_come_from_the_options_and_then_the_environment) {
  const ScopedVariable variable("PULLBACK_NUM_THREADS", "7");
  BOOST_TEST(ThreadsOf(WithThreads(3)) == 3);
  const Target made_earlier;
  const ScopedVariable changed("PULLBACK_NUM_THREADS", "4");
  BOOST_TEST(ThreadsOf(made_earlier) == 7);
  BOOST_TEST(ThreadsOf(Target()) == 4);
}

BOOST_AUTO_TEST_CASE(bad_environment_variables) {
  for (const char* value : {"0", "-2", "two", "2.5", "2x", "4294967298", "%s%n"}) {
    const ScopedVariable variable("PULLBACK_NUM_THREADS", value);
    ExpectCreationRefused("PULLBACK_NUM_THREADS", nullptr);
    ExpectCreationRefused(value, nullptr);
  }
  const ScopedVariable variable("PULLBACK_ISA", "sse9");
  ExpectCreationRefused("PULLBACK_ISA", nullptr);
}

BOOST_AUTO_TEST_CASE(the_isa_variable_is_only_a_cap) {
  const ScopedVariable unset("PULLBACK_ISA", nullptr);
  const std::string best = IsaOf(Target());
  const ScopedVariable highest("PULLBACK_ISA", "avx512");
  BOOST_TEST(IsaOf(Target()) == best);
  const ScopedVariable lowest("PULLBACK_ISA", "baseline");
  BOOST_TEST(IsaOf(Target()) == (best == "neon" ? "neon" : "baseline"));
}

BOOST_AUTO_TEST_CASE(a_host_lends_its_parallel_for) {
  int32_t tasks = 0;
  pbk_context_options options = PBK_CONTEXT_OPTIONS_INIT;
  options.threads = 4;
  options.parallel_for_data = &tasks;
  options.parallel_for = [](void* host_data, int32_t count, pbk_task task, void* closure) {
    *static_cast<int32_t*>(host_data) += count;
    for (int32_t index = 0; index < count; ++index) task(closure, index);
  };
  BOOST_TEST(Computes(Target(options).context()));
  BOOST_TEST(tasks > 1);
}

BOOST_AUTO_TEST_CASE(many_threads_call_and_release_memory_while_contexts_come_and_go) {
  const Target shared = WithThreads(3);
  BOOST_TEST(Computes(shared.context()));
  std::atomic<int> failures = 0;
  const auto work = [&] {
    pbk_context_options options = PBK_CONTEXT_OPTIONS_INIT;
    options.threads = 2;
    for (int round = 0; round < 10; ++round) {
      pbk_context* own = nullptr;
      pbk_error_destroy(pbk_context_create(&options, &own));
      const Error error(pbk_context_release_memory(shared.context()), pbk_error_destroy);
      if (error || !Computes(shared.context()) || !Computes(own)) ++failures;
      pbk_context_destroy(own);
    }
  };
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) thread = std::thread(work);
  for (std::thread& thread : threads) thread.join();
  BOOST_TEST(failures == 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
