// The one pool of threads, which all contexts share.
#ifndef PULLBACK_CORE_RUNTIME_THREAD_POOL_H_
#define PULLBACK_CORE_RUNTIME_THREAD_POOL_H_

#include <pullback/pullback.h>

#include <cstdint>

namespace pullback {

inline constexpr int32_t kMaxThreads = 1024;

// Workers start when first needed, and stop when the last of these is destroyed.
class ThreadPoolShare {
 public:
  ThreadPoolShare();
  ThreadPoolShare(const ThreadPoolShare&) = delete;
  ~ThreadPoolShare();
};

// Runs task(closure, 0) here, and offers each index in [1, count) to an idle worker. An offer that
// is still open when index 0 returns is withdrawn, so index 0 must be able to do all the work.
// That is also all that happens when workers are busy with other calls, or cannot be started.
void OfferToPool(int32_t count, pbk_task task, void* closure) noexcept;

}  // namespace pullback

#endif  // PULLBACK_CORE_RUNTIME_THREAD_POOL_H_
