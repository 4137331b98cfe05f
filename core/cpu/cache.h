// The sizes of this machine's caches. They size blocks, and never decide an order of summation.
// They are read as the library loads: a child forked during a first use would wait for ever on a
// static's guard.
#ifndef PULLBACK_CORE_CPU_CACHE_H_
#define PULLBACK_CORE_CPU_CACHE_H_

#include <algorithm>
#include <cstdint>

#include "core/runtime/os/os.h"

namespace pullback::cpu {

// `most` is what one core can count on, where others share the cache.
inline int64_t CacheBytes(int level, int64_t unreported, int64_t most) {
  const int64_t reported = os::CacheBytes(level);
  return reported > 0 ? std::min(reported, most) : unreported;
}

inline const int64_t l1_bytes = CacheBytes(1, 32 << 10, 128 << 10);
inline const int64_t l2_bytes = CacheBytes(2, 512 << 10, 2 << 20);
inline const int64_t l3_bytes = CacheBytes(3, 32 << 20, 32 << 20);

// Results from this size up are written past the caches. A smaller one fits the last level beside
// inputs of its own size, with a quarter to spare, and is best left there for whoever reads it
// next.
inline const int64_t stream_bytes = l3_bytes * 3 / 8;

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_CACHE_H_
