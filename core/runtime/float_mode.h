// The floating-point mode of a thread: rounding, traps and subnormals.
#ifndef PULLBACK_CORE_RUNTIME_FLOAT_MODE_H_
#define PULLBACK_CORE_RUNTIME_FLOAT_MODE_H_

#include <cstdint>

namespace pullback {

#if defined(__x86_64__)

// Values of MXCSR. Both round to nearest and trap nothing.
enum class FloatMode : uint32_t { kIeee = 0x1F80, kFlushSubnormals = 0x1F80 | 0x8040 };

inline FloatMode CurrentFloatMode() {
  FloatMode mode{};
  asm volatile("stmxcsr %0" : "=m"(mode));
  return mode;
}
inline void SetFloatMode(FloatMode mode) { asm volatile("ldmxcsr %0" : : "m"(mode) : "memory"); }

#elif defined(__aarch64__)

// Values of FPCR. Both round to nearest and trap nothing.
enum class FloatMode : uint64_t { kIeee = 0, kFlushSubnormals = 1 << 24 };

inline FloatMode CurrentFloatMode() {
  FloatMode mode{};
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
inline void SetFloatMode(FloatMode mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }

#else
#error "Pullback runs on x86-64 and AArch64."
#endif

class ScopedFloatMode {
 public:
  explicit ScopedFloatMode(FloatMode mode) { SetFloatMode(mode); }
  ScopedFloatMode(const ScopedFloatMode&) = delete;
  ~ScopedFloatMode() { SetFloatMode(previous_); }

 private:
  FloatMode previous_ = CurrentFloatMode();
};

}  // namespace pullback

#endif  // PULLBACK_CORE_RUNTIME_FLOAT_MODE_H_
