#include "core/runtime/thread_count.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "core/runtime/thread_pool.h"
#include "core/tensor/error.h"

namespace pullback {
namespace {

// The first 4 KiB; empty if there is no such file.
std::string ReadSmallFile(const std::string& path) {
  std::string text(4096, '\0');
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return "";
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

// The whole CPUs in "quota period". "max" and -1 both mean no limit.
int64_t CpusOfQuota(const std::string& text) {
  char* rest = nullptr;
  const int64_t quota = std::strtoll(text.c_str(), &rest, 10);
  const int64_t period = std::strtoll(rest, nullptr, 10);
  return quota > 0 && period > 0 ? std::max<int64_t>(quota / period, 1) : kMaxThreads;
}

// The tightest quota of `group` and its ancestors, in cgroup version 2 or 1.
int64_t CpusOfGroup(const std::string& mount, std::string group) {
  int64_t cpus = kMaxThreads;
  for (;; group.erase(group.rfind('/'))) {
    const std::string v1 = Concat(mount, "/cpu", group, "/cpu.cfs_");
    cpus =
        std::min({cpus, CpusOfQuota(ReadSmallFile(mount + group + "/cpu.max")),
                  CpusOfQuota(ReadSmallFile(v1 + "quota_us") + ReadSmallFile(v1 + "period_us"))});
    if (!group.starts_with('/')) return cpus;
  }
}

// The path on the line "id:controllers:path" that governs the CPU.
std::string CpuGroup(const std::string& memberships) {
  for (const std::string_view mark : {":cpu,cpuacct:", ":cpuacct,cpu:", ":cpu:", "0::"}) {
    const size_t found = memberships.find(mark);
    if (found == std::string::npos) continue;
    const size_t begin = found + mark.size();
    return memberships.substr(begin, memberships.find('\n', begin) - begin);
  }
  return "";
}

int64_t CpusOfAffinity() {
  std::array<cpu_set_t, 8> sets{};  // The kernel's largest configuration has 8192 CPUs.
  if (sched_getaffinity(0, sizeof(sets), sets.data()) != 0) return 1;
  return CPU_COUNT_S(sizeof(sets), sets.data());
}

}  // namespace

int32_t AvailableCpus(const std::string& root) {
  const std::string group = CpuGroup(ReadSmallFile(root + "/proc/self/cgroup"));
  return static_cast<int32_t>(
      std::min(CpusOfAffinity(), CpusOfGroup(root + "/sys/fs/cgroup", group)));
}

int32_t DefaultThreadCount() {
  const char* setting = std::getenv("PULLBACK_NUM_THREADS");
  const std::string_view text = setting != nullptr ? setting : "";
  if (text.empty()) return AvailableCpus();
  int32_t threads = 0;
  const char* end = std::from_chars(text.begin(), text.end(), threads).ptr;
  Require(end == text.end() && threads >= 1 && threads <= kMaxThreads, "PULLBACK_NUM_THREADS is \"",
          text, "\", expected a number from 1 to ", kMaxThreads);
  return threads;
}

}  // namespace pullback
