// Writes past the caches. Other threads see the result only after this one calls hwy::FlushStream.
#if defined(PULLBACK_CORE_CPU_STREAM_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef PULLBACK_CORE_CPU_STREAM_INL_H_
#undef PULLBACK_CORE_CPU_STREAM_INL_H_
#else
#define PULLBACK_CORE_CPU_STREAM_INL_H_
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>

#include "core/cpu/vectors-inl.h"
#include "core/runtime/block.h"

HWY_BEFORE_NAMESPACE();
namespace pullback::cpu::HWY_NAMESPACE {

// Zero at the start of a cache line.
HWY_INLINE int64_t BytesToNextLine(const void* address) {
  return static_cast<int64_t>(-reinterpret_cast<uintptr_t>(address) % kCacheLine);
}

// `to` is the start of a cache line; `from` may be anywhere.
HWY_INLINE void StreamLine(const std::byte* from, std::byte* to) {
  const hn::ScalableTag<uint8_t> d;
  HWY_UNROLL(4)
  for (size_t i = 0; i < kCacheLine; i += hn::MaxLanes(d)) {
    hn::Stream(hn::LoadU(d, reinterpret_cast<const uint8_t*>(from + i)), d,
               reinterpret_cast<uint8_t*>(to + i));
  }
}

}  // namespace pullback::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // PULLBACK_CORE_CPU_STREAM_INL_H_
