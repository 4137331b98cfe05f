// Linux, with glibc or musl. The kernel's constants are spelt out, since musl has no headers for
// it.
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

#include "core/runtime/os/os.h"

namespace pullback::os {

int64_t CacheBytes([[maybe_unused]] int level) {
#ifdef __GLIBC__
  constexpr std::array kNames{_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE, _SC_LEVEL3_CACHE_SIZE};
  const int64_t bytes = sysconf(kNames[level - 1]);
  return bytes > 0 ? bytes : 0;
#else
  return 0;
#endif
}

// Linux grants the tiles to the whole process, for good. It refuses if some thread has an alternate
// signal stack too small for their 8 KiB, and afterwards refuses to install such a stack.
bool RequestTiles() {
#ifdef __x86_64__
  constexpr int kRequestPermission = 0x1023;  // ARCH_REQ_XCOMP_PERM
  constexpr int kTileData = 18;               // XFEATURE_XTILEDATA
  return syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
#else
  return false;
#endif
}

void SleepOn(std::atomic<uint32_t>& word, uint32_t value) {
  constexpr int kWait = 128;  // FUTEX_WAIT_PRIVATE
  syscall(SYS_futex, &word, kWait, value, nullptr);
}

void WakeAll(std::atomic<uint32_t>& word) {
  constexpr int kWake = 129;  // FUTEX_WAKE_PRIVATE
  syscall(SYS_futex, &word, kWake, INT_MAX);
}

}  // namespace pullback::os
