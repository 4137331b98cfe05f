// cgroup quotas, on mock files.
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "core/runtime/os/linux_quota.h"
#include "tests/support/harness.h"

namespace pullback::test {
namespace {

namespace fs = std::filesystem;
using os::kNoQuota;

using Files = std::map<std::string, std::string>;  // Under /sys/fs/cgroup.

int64_t QuotaWith(const std::string& memberships, const std::string& mounts, const Files& files) {
  const fs::path root = fs::temp_directory_path() / ("pullback_quota_" + std::to_string(getpid()));
  const auto write = [](const fs::path& path, const std::string& text) {
    fs::create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  };
  write(root / "proc/self/cgroup", memberships);
  write(root / "proc/self/mountinfo", mounts);
  for (const auto& [name, text] : files) write(root / "sys/fs/cgroup" / name, text);
  const int64_t cpus = os::CpuQuota(root);
  fs::remove_all(root);
  return cpus;
}

std::string MountV2(const std::string& top = "/") {
  return "30 24 0:26 " + top + " /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n";
}

// On a folder named after its controllers, with no `cpu` link to it.
std::string MountV1(const std::string& controllers, const std::string& top = "/") {
  return "37 36 0:33 " + top + " /sys/fs/cgroup/" + controllers + " rw - cgroup cgroup rw," +
         controllers + "\n";
}

Files QuotaV1(const std::string& folder, const std::string& quota) {
  return {{folder + "/cpu.cfs_quota_us", quota}, {folder + "/cpu.cfs_period_us", "100000"}};
}

BOOST_AUTO_TEST_SUITE(quotas)

BOOST_AUTO_TEST_CASE(both_versions_give_whole_cpus) {
  const std::map<std::string, int64_t> cpus_of_quota = {
      {"50000", 1}, {"150000", 1}, {"200000", 2}, {"999900000", 9999}};
  for (const auto& [quota, cpus] : cpus_of_quota) {
    BOOST_TEST_INFO_SCOPE(quota);
    BOOST_TEST(QuotaWith("0::/", MountV2(), {{"cpu.max", quota + " 100000"}}) == cpus);
    BOOST_TEST(QuotaWith("1:cpu:/", MountV1("cpu"), QuotaV1("cpu", quota)) == cpus);
  }
}

BOOST_AUTO_TEST_CASE(no_limit) {
  BOOST_TEST(QuotaWith("", "", {}) == kNoQuota);
  for (const char* text : {"max 100000", "", "100000", "100000 0", "%s%n"}) {
    BOOST_TEST(QuotaWith("0::/", MountV2(), {{"cpu.max", text}}) == kNoQuota);
  }
  BOOST_TEST(QuotaWith("1:cpu:/", MountV1("cpu"), QuotaV1("cpu", "-1")) == kNoQuota);
}

BOOST_AUTO_TEST_CASE(an_ancestors_quota_counts) {
  BOOST_TEST(QuotaWith("0::/pod/job", MountV2(),
                       {{"pod/job/cpu.max", "500000 100000"}, {"pod/cpu.max", "300000 100000"}}) ==
             3);
  // A container may see its own group at the root, under the host's name for it.
  BOOST_TEST(QuotaWith("0::/unseen/job", MountV2(), {{"cpu.max", "300000 100000"}}) == 3);
}

BOOST_AUTO_TEST_CASE(the_controller_may_share_a_mount_with_any_others) {
  for (const std::string names : {"cpu", "cpu,cpuacct", "cpuacct,cpu", "cpuset,cpu,cpuacct"}) {
    BOOST_TEST_INFO_SCOPE(names);
    BOOST_TEST(QuotaWith("5:cpuset:/other\n4:" + names + ":/job\n0::/",
                         MountV2() + MountV1("cpuset") + MountV1(names),
                         QuotaV1(names + "/job", "300000")) == 3);
  }
}

BOOST_AUTO_TEST_CASE(a_mount_may_show_only_a_containers_groups) {
  const std::string mount = MountV1("cpu", "/docker/abc");
  BOOST_TEST(QuotaWith("1:cpu:/docker/abc", mount, QuotaV1("cpu", "300000")) == 3);
  BOOST_TEST(QuotaWith("1:cpu:/docker/abc/job", mount, QuotaV1("cpu/job", "300000")) == 3);
  BOOST_TEST(QuotaWith("1:cpu:/docker/abcd", mount, QuotaV1("cpu", "300000")) == kNoQuota);
}

BOOST_AUTO_TEST_CASE(odd_names_and_many_mounts) {
  std::string mounts;
  for (int i = 0; i < 500; ++i) mounts += "22 1 8:1 / /mnt rw - ext4 /dev/sda1 rw\n";
  mounts += MountV2(R"(/a\040b\134x2d:c)");
  BOOST_TEST(QuotaWith(R"(0::/a b\x2d:c/job)", mounts, {{"job/cpu.max", "300000 100000"}}) == 3);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
