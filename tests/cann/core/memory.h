// Device memory is a range of addresses that the host cannot touch, with its bytes kept elsewhere.
#ifndef PULLBACK_TESTS_CANN_CORE_MEMORY_H_
#define PULLBACK_TESTS_CANN_CORE_MEMORY_H_

#include <cstddef>
#include <cstdint>
#include <memory>

namespace pullback::cann {

inline constexpr int32_t kHost = -1;
inline constexpr size_t kAlignment = 64;
// A NaN in every floating-point dtype.
inline constexpr uint8_t kPoison = 0xFF;

enum class Owner { kLibrary, kTest };

struct Allocation;

// Some bytes of a device or of the host. To free an allocation while a Range holds it is a
// violation, so queued work keeps the ranges that it will touch.
struct Range {
  uint8_t* bytes = nullptr;
  size_t room = 0;  // From `bytes` to the end of the allocation.
  int32_t device = kHost;
  std::shared_ptr<Allocation> allocation;  // Null for ordinary host memory.
};

// On kHost, the memory is pinned.
void* Allocate(int32_t device, size_t size, Owner owner);
void Free(void* address, bool is_host, Owner owner);

Range Locate(const void* address, size_t size);
Range LocateOnDevice(const void* address, size_t size);

}  // namespace pullback::cann

#endif  // PULLBACK_TESTS_CANN_CORE_MEMORY_H_
