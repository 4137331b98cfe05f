// A forked child has none of its parent's threads, and must need none of their locks.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "tests/support/workload.h"

// The children start threads, which ThreadSanitizer refuses by default.
extern "C" const char* __tsan_default_options() { return "die_after_fork=0"; }  // NOLINT: its name

namespace pullback::test {
namespace {

struct Parent {
  // On the inherited context, and on a new one that it then destroys.
  void ExpectChildComputes() const {
    const pid_t child = fork();
    if (child == 0) {
      signal(SIGALRM, SIG_DFL);
      alarm(60);  // Turns a deadlock into a failure.
      const bool same =
          work.Run(target.context()) == expected && work.Run(WithThreads(3).context()) == expected;
      _exit(same ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    BOOST_TEST_REQUIRE(status == 0);
  }

  const Workload work;
  const Target target = WithThreads(2);
  const std::vector<uint32_t> expected = work.Run(target.context());
};

BOOST_FIXTURE_TEST_SUITE(forks, Parent)

BOOST_AUTO_TEST_CASE(after_a_call) {
  BOOST_TEST_REQUIRE(!expected.empty());
  ExpectChildComputes();
}

BOOST_AUTO_TEST_CASE(while_another_thread_calls) {
  std::atomic<int> calls = 0;
  std::atomic<int> wrong = 0;
  {
    const std::jthread caller([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++calls) {
        if (work.Run(target.context()) != expected) ++wrong;
        pbk_error_destroy(pbk_context_release_memory(target.context()));  // Holds the lock long.
      }
    });
    while (calls == 0) std::this_thread::yield();
    for (int round = 0; round < 30; ++round) ExpectChildComputes();
  }
  BOOST_TEST(wrong == 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
