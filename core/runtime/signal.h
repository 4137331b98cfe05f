#ifndef PULLBACK_CORE_RUNTIME_SIGNAL_H_
#define PULLBACK_CORE_RUNTIME_SIGNAL_H_

#include <atomic>
#include <cstdint>

namespace pullback {

// A word that threads wait on. They spin for a moment, since the next step of an LSTM is only
// microseconds away, and then sleep, so that an idle library costs nothing.
class Signal {
 public:
  uint32_t Load() const { return value_.load(); }
  bool Replace(uint32_t expected, uint32_t desired) {
    return value_.compare_exchange_strong(expected, desired);
  }
  // For a value that no sleeper needs to see.
  void StoreQuietly(uint32_t value) { value_.store(value, std::memory_order_release); }
  void StoreAndWake(uint32_t value);
  void WaitWhile(uint32_t value);

 private:
  std::atomic<uint32_t> value_ = 0;
  std::atomic<uint32_t> sleepers_ = 0;
};

}  // namespace pullback

#endif  // PULLBACK_CORE_RUNTIME_SIGNAL_H_
