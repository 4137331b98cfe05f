#include "core/runtime/signal.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <climits>

namespace pullback {
namespace {

// Long enough to bridge the Python between two calls, and a few times the cost of a wake-up.
constexpr std::chrono::microseconds kSpinTime{200};
// A few microseconds between yields, which matter when there are more threads than cores.
constexpr int kSpinsPerYield = 64;

void Pause() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  asm volatile("isb");
#endif
}

}  // namespace

void Signal::StoreAndWake(uint32_t value) {
  value_.store(value);
  if (sleepers_.load() > 0) syscall(SYS_futex, &value_, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void Signal::WaitWhile(uint32_t value) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  do {
    for (int spin = 0; spin < kSpinsPerYield; ++spin) {
      if (Load() != value) return;
      Pause();
    }
    sched_yield();
  } while (std::chrono::steady_clock::now() < deadline);

  ++sleepers_;
  while (Load() == value) syscall(SYS_futex, &value_, FUTEX_WAIT_PRIVATE, value, nullptr);
  --sleepers_;
}

}  // namespace pullback
