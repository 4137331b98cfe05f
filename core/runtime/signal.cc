#include "core/runtime/signal.h"

#include <chrono>
#include <thread>

#include "core/runtime/os/os.h"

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
  if (sleepers_.load() > 0) os::WakeAll(value_);
}

void Signal::WaitWhile(uint32_t value) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  do {
    for (int spin = 0; spin < kSpinsPerYield; ++spin) {
      if (Load() != value) return;
      Pause();
    }
    std::this_thread::yield();
  } while (std::chrono::steady_clock::now() < deadline);

  ++sleepers_;
  while (Load() == value) os::SleepOn(value_, value);
  --sleepers_;
}

}  // namespace pullback
