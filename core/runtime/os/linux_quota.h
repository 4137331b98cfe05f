// The CPU time that the process's cgroups allow, in version 1 or 2.
#ifndef PULLBACK_CORE_RUNTIME_OS_LINUX_QUOTA_H_
#define PULLBACK_CORE_RUNTIME_OS_LINUX_QUOTA_H_

#include <cstdint>
#include <string>

namespace pullback::os {

inline constexpr int64_t kNoQuota = INT64_MAX;

// The whole CPUs that the tightest quota pays for, and at least one. `root` stands before every
// path, so that tests can supply their own files.
int64_t CpuQuota(const std::string& root = "");

}  // namespace pullback::os

#endif  // PULLBACK_CORE_RUNTIME_OS_LINUX_QUOTA_H_
