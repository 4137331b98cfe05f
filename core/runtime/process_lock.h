#ifndef PULLBACK_CORE_RUNTIME_PROCESS_LOCK_H_
#define PULLBACK_CORE_RUNTIME_PROCESS_LOCK_H_

#include <mutex>

namespace pullback {

// The one process-wide lock, for short changes to what threads share: the pool's roster, the block
// cache, idle arenas. There is only one so that fork can hold it, and a child finds all of those
// whole. It is not recursive.
[[nodiscard]] std::unique_lock<std::mutex> LockProcess();

}  // namespace pullback

#endif  // PULLBACK_CORE_RUNTIME_PROCESS_LOCK_H_
