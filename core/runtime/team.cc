#include "core/runtime/team.h"

#include <array>
#include <atomic>

#include "core/runtime/block.h"
#include "core/runtime/float_mode.h"
#include "core/runtime/thread_pool.h"
#include "core/tensor/integers.h"

namespace pullback {
namespace {

// Tasks are dealt into stretches. Each member empties its own, and then any others.
struct SharedLoop {
  // A cache line each; 4 KiB of stack. Members beyond this many share a stretch.
  static constexpr int32_t kMaxStretches = 64;
  struct alignas(kCacheLine) Stretch {
    int64_t next;
    int64_t end;
  };

  static void Work(void* closure, int32_t member) {
    auto& loop = *static_cast<SharedLoop*>(closure);
    const ScopedFloatMode mode(loop.float_mode);
    for (int32_t i = 0; i < loop.stretch_count; ++i) {
      Stretch& stretch = loop.stretches[(member + i) % loop.stretch_count];
      const std::atomic_ref next(stretch.next);
      while (next.load(std::memory_order_relaxed) < stretch.end) {
        const int64_t task = next.fetch_add(1, std::memory_order_relaxed);
        if (task < stretch.end) loop.invoke(loop.body, task, member);
      }
    }
  }

  const void* body;
  void (*invoke)(const void*, int64_t, int32_t);
  FloatMode float_mode;
  int32_t stretch_count;
  std::array<Stretch, kMaxStretches> stretches;
};

}  // namespace

void Team::RunTogether(int64_t tasks, const void* body, Invoke invoke) const {
  const int32_t members = AtMost(tasks).size();
  SharedLoop loop;
  loop.body = body;
  loop.invoke = invoke;
  loop.float_mode = CurrentFloatMode();
  loop.stretch_count = std::min(members, SharedLoop::kMaxStretches);
  for (int32_t i = 0; i < loop.stretch_count; ++i) {
    const Range part = Part(tasks, loop.stretch_count, i);
    loop.stretches[i] = {part.begin, part.end};
  }
  if (host_loop_ != nullptr) {
    host_loop_(host_data_, members, &SharedLoop::Work, &loop);
  } else {
    OfferToPool(members, &SharedLoop::Work, &loop);
  }
}

}  // namespace pullback
