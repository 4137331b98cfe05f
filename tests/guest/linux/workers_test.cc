// The pool's threads, as the host sees them in /proc.
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "tests/support/workload.h"

namespace pullback::test {
namespace {

using namespace std::chrono_literals;

// One field of each worker's status.
std::vector<std::string> OfWorkers(const std::string& field) {
  std::vector<std::string> values;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream status(thread.path() / "status");
    std::string line;
    if (!std::getline(status, line) || line != "Name:\tpullback") continue;
    while (std::getline(status, line)) {
      if (line.starts_with(field + ":\t")) values.push_back(line.substr(field.size() + 2));
    }
  }
  return values;
}

bool Eventually(const std::function<bool()>& holds) {
  for (int wait = 0; wait < 2000; ++wait, std::this_thread::sleep_for(10ms)) {
    if (holds()) return true;
  }
  return false;
}

bool EventuallyHasWorkers(size_t count) {
  return Eventually([&] { return OfWorkers("State").size() == count; });
}

// No case of this program may use DefaultTarget, whose context would keep the pool alive.
BOOST_AUTO_TEST_SUITE(workers)

BOOST_AUTO_TEST_CASE(idle_ones_sleep_and_stay_asleep) {
  const Target target = WithThreads(3);
  Workload().Run(target.context());
  BOOST_TEST_REQUIRE(Eventually([] {
    const auto switches = OfWorkers("voluntary_ctxt_switches");
    std::this_thread::sleep_for(200ms);
    return std::ranges::count(OfWorkers("State"), "S (sleeping)") == 2 &&
           OfWorkers("voluntary_ctxt_switches") == switches;
  }));
}

BOOST_AUTO_TEST_CASE(many_callers_and_contexts_share_one_pool_that_ends_with_the_last) {
  {
    const Workload work;
    const std::array targets{WithThreads(3), WithThreads(2)};
    const std::vector<uint32_t> expected = work.Run(targets[0].context());
    std::atomic<int> same = 0;
    std::vector<std::jthread> callers;
    callers.reserve(64);
    for (size_t i = 0; i < 64; ++i) {
      callers.emplace_back([&, i] { same += work.Run(targets[i % 2].context()) == expected; });
    }
    callers.clear();
    BOOST_TEST(same == 64);
    BOOST_TEST(EventuallyHasWorkers(2));
  }
  BOOST_TEST(EventuallyHasWorkers(0));
}

BOOST_AUTO_TEST_CASE(the_caller_keeps_its_affinity_and_its_signals) {
  cpu_set_t before{};
  cpu_set_t after{};
  sched_getaffinity(0, sizeof before, &before);
  const Target target = WithThreads(2);
  Workload().Run(target.context());
  sched_getaffinity(0, sizeof after, &after);
  BOOST_TEST(CPU_EQUAL(&before, &after));

  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  BOOST_TEST(sigismember(&blocked, SIGTERM) == 0);
  BOOST_TEST_REQUIRE(EventuallyHasWorkers(1));
  BOOST_TEST(Eventually([] {
    return (std::stoull(OfWorkers("SigBlk").at(0), nullptr, 16) >> (SIGTERM - 1) & 1) == 1;
  }));
}

BOOST_AUTO_TEST_CASE(a_pinned_caller_narrows_neither_the_default_count_nor_the_workers) {
  const auto default_count = [] { return pbk_context_threads(WithThreads(0).context()); };
  const auto cpus_of_worker = [] {
    const Target target = WithThreads(2);
    Workload().Run(target.context());
    return EventuallyHasWorkers(1) ? OfWorkers("Cpus_allowed_list").at(0) : "no worker";
  };
  const int32_t count = default_count();
  const std::string cpus = cpus_of_worker();
  BOOST_TEST_REQUIRE(EventuallyHasWorkers(0));
  std::thread([&] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    BOOST_TEST(sched_setaffinity(0, sizeof one, &one) == 0);
    BOOST_TEST(default_count() == count);
    BOOST_TEST(cpus_of_worker() == cpus);
  }).join();
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
