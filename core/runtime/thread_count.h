#ifndef PULLBACK_CORE_RUNTIME_THREAD_COUNT_H_
#define PULLBACK_CORE_RUNTIME_THREAD_COUNT_H_

#include <cstdint>
#include <string>

namespace pullback {

// PULLBACK_NUM_THREADS, or else AvailableCpus().
int32_t DefaultThreadCount();

// The CPUs that this thread may run on, or fewer if a cgroup's quota pays for fewer. `root` stands
// before /proc and /sys, so that tests can supply their own.
int32_t AvailableCpus(const std::string& root = "");

}  // namespace pullback

#endif  // PULLBACK_CORE_RUNTIME_THREAD_COUNT_H_
