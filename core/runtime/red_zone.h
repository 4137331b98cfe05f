// Lets AddressSanitizer see an overrun of scratch memory, which does not come from malloc.
#ifndef PULLBACK_CORE_RUNTIME_RED_ZONE_H_
#define PULLBACK_CORE_RUNTIME_RED_ZONE_H_

#include <cstddef>
#include <cstdint>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace pullback {

#ifdef __SANITIZE_ADDRESS__
inline constexpr int64_t kRedZone = 256;
inline void MarkUsable(std::byte* data, int64_t bytes, int64_t forbidden_after = 0) {
  __asan_unpoison_memory_region(data, bytes);
  __asan_poison_memory_region(data + bytes, forbidden_after);
}
#else
inline constexpr int64_t kRedZone = 0;
inline void MarkUsable(std::byte* /*data*/, int64_t /*bytes*/, int64_t /*forbidden_after*/ = 0) {}
#endif

}  // namespace pullback

#endif  // PULLBACK_CORE_RUNTIME_RED_ZONE_H_
