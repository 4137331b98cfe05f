// macOS, which has no affinity, and lets a thread name only itself.
#include <sys/sysctl.h>

#include <thread>

#include "core/runtime/os/os.h"

namespace pullback::os {

int64_t CpuCount() { return std::thread::hardware_concurrency(); }

CpuSet CpusOfProcess() noexcept { return {}; }

int64_t CacheBytes(int level) {
  constexpr std::array kNames{"hw.l1dcachesize", "hw.l2cachesize", "hw.l3cachesize"};
  int64_t bytes = 0;
  size_t size = sizeof bytes;
  return sysctlbyname(kNames[level - 1], &bytes, &size, nullptr, 0) == 0 ? bytes : 0;
}

bool RequestTiles() { return false; }

void Thread::Settle(const CpuSet& /*cpus*/) const {}

// Before 14.4, the C++ library is the only public way to the system's call.
void SleepOn(std::atomic<uint32_t>& word, uint32_t value) { word.wait(value); }

void WakeAll(std::atomic<uint32_t>& word) { word.notify_all(); }

}  // namespace pullback::os
