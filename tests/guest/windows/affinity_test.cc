#include <windows.h>

#include <bit>

#include "tests/support/harness.h"

namespace pullback::test {
namespace {

BOOST_AUTO_TEST_CASE(threads_default_to_the_affinity_of_the_process) {
  const ScopedVariable unset("PULLBACK_NUM_THREADS", nullptr);
  DWORD_PTR before = 0;
  DWORD_PTR of_system = 0;
  BOOST_TEST_REQUIRE(GetProcessAffinityMask(GetCurrentProcess(), &before, &of_system) != 0);
  for (const DWORD_PTR cpus : {std::bit_floor(before), before}) {
    BOOST_TEST(SetProcessAffinityMask(GetCurrentProcess(), cpus) != 0);
    BOOST_TEST(pbk_context_threads(Target().context()) == std::popcount(cpus));
  }
}

}  // namespace
}  // namespace pullback::test
