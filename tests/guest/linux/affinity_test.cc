#include <sched.h>

#include "tests/support/harness.h"

namespace pullback::test {
namespace {

BOOST_AUTO_TEST_CASE(threads_default_to_the_affinity_of_the_process) {
  cpu_set_t before{};
  cpu_set_t one_cpu{};
  BOOST_TEST_REQUIRE(sched_getaffinity(0, sizeof before, &before) == 0);
  CPU_SET(sched_getcpu(), &one_cpu);
  for (const char* unset : {static_cast<const char*>(nullptr), ""}) {
    const ScopedVariable variable("PULLBACK_NUM_THREADS", unset);
    BOOST_TEST(sched_setaffinity(0, sizeof one_cpu, &one_cpu) == 0);
    BOOST_TEST(pbk_context_threads(Target().context()) == 1);
    BOOST_TEST(sched_setaffinity(0, sizeof before, &before) == 0);
  }
}

}  // namespace
}  // namespace pullback::test
