// The default thread count under cgroup quotas, on mock files.
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "core/runtime/thread_count.h"
#include "tests/support/harness.h"

namespace pullback::test {
namespace {

namespace fs = std::filesystem;

// `files` lie under /sys/fs/cgroup.
int32_t CpusWith(const std::string& memberships, const std::map<std::string, std::string>& files) {
  const fs::path root = fs::temp_directory_path() / ("pullback_quota_" + std::to_string(getpid()));
  const auto write = [](const fs::path& path, const std::string& text) {
    fs::create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  };
  write(root / "proc/self/cgroup", memberships);
  for (const auto& [name, text] : files) write(root / "sys/fs/cgroup" / name, text);
  const int32_t cpus = AvailableCpus(root);
  fs::remove_all(root);
  return cpus;
}

int32_t Affinity() {
  cpu_set_t cpus{};
  sched_getaffinity(0, sizeof cpus, &cpus);
  return CPU_COUNT(&cpus);
}

BOOST_AUTO_TEST_SUITE(quotas)

BOOST_AUTO_TEST_CASE(both_versions_give_whole_cpus_within_the_affinity) {
  const std::map<std::string, int32_t> cpus_of_quota = {
      {"50000", 1}, {"150000", 1}, {"200000", std::min(2, Affinity())}, {"999900000", Affinity()}};
  for (const auto& [quota, cpus] : cpus_of_quota) {
    BOOST_TEST_INFO_SCOPE(quota);
    BOOST_TEST(CpusWith("0::/", {{"cpu.max", quota + " 100000"}}) == cpus);
    BOOST_TEST(CpusWith("5:cpuset:/other\n4:cpu,cpuacct:/job\n0::/",
                        {{"cpu/job/cpu.cfs_quota_us", quota},
                         {"cpu/job/cpu.cfs_period_us", "100000"}}) == cpus);
  }
}

BOOST_AUTO_TEST_CASE(no_limit_gives_the_affinity) {
  BOOST_TEST(CpusWith("", {}) == Affinity());
  for (const char* text : {"max 100000", "", "100000", "100000 0", "%s%n"}) {
    BOOST_TEST(CpusWith("0::/", {{"cpu.max", text}}) == Affinity());
  }
  BOOST_TEST(CpusWith("1:cpu:/", {{"cpu/cpu.cfs_quota_us", "-1"},
                                  {"cpu/cpu.cfs_period_us", "100000"}}) == Affinity());
}

BOOST_AUTO_TEST_CASE(an_ancestors_quota_counts) {
  BOOST_TEST(CpusWith("0::/pod/job",
                      {{"pod/job/cpu.max", "max 100000"}, {"pod/cpu.max", "100000 100000"}}) == 1);
  // A container may see its own group at the root, under the host's name for it.
  BOOST_TEST(CpusWith("0::/unseen/job", {{"cpu.max", "100000 100000"}}) == 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
