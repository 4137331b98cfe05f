#include "tests/starved/famine.h"
#include "tests/support/workload.h"

namespace pullback::test {
namespace {

// On a large machine, other cases would otherwise have started every worker that this one wants.
struct SmallPool {
  ScopedVariable threads{"PULLBACK_NUM_THREADS", "2"};
};
BOOST_TEST_GLOBAL_FIXTURE(SmallPool);

BOOST_AUTO_TEST_CASE(a_call_makes_do_with_the_threads_that_start) {
  const Workload work;
  const std::vector<uint32_t> expected = work.Run(WithThreads(1).context());
  const Target target = WithThreads(64);
  for (const int64_t allowed : {0, 1}) {
    AllowThreads(allowed);
    BOOST_TEST((work.Run(target.context()) == expected));
    BOOST_TEST(AllowThreads(INT64_MAX) > 0);
  }
}

}  // namespace
}  // namespace pullback::test
