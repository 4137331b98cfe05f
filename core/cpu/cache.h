#ifndef PULLBACK_CORE_CPU_CACHE_H_
#define PULLBACK_CORE_CPU_CACHE_H_

#include <unistd.h>

#include <algorithm>
#include <cstdint>

namespace pullback::cpu {

// Results from this size up are written past the caches. A smaller one shares a last-level cache
// of 32 MiB with its inputs, and is best left there for whoever reads it next.
inline constexpr int64_t kStreamBytes = 12 << 20;

// One core's L2 cache. It sizes blocks, and never decides an order of summation. It is read as the
// library loads: a child forked during a first use would wait for ever on a static's guard.
inline const int64_t l2_bytes = [] {
  // Arm systems report 0; their server cores have at least 512 KiB.
  const int64_t reported = sysconf(_SC_LEVEL2_CACHE_SIZE);
  return reported > 0 ? std::clamp<int64_t>(reported, 256 << 10, 2 << 20) : 512 << 10;
}();

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_CACHE_H_
