#include "tests/cann/core/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <new>
#include <vector>

#include "tests/cann/core/call.h"

namespace pullback::cann {

struct Allocation {
  struct Delete {
    void operator()(uint8_t* block) const { operator delete(block, std::align_val_t{kAlignment}); }
  };

  std::unique_ptr<uint8_t, Delete> bytes;
  size_t size;
  int32_t device;
  Owner owner;
};

namespace {

constexpr size_t kCapacity = size_t{4} << 30;
constexpr size_t kReservationSize = 4 * kCapacity;

struct Memory {
  std::map<const uint8_t*, std::shared_ptr<Allocation>, std::greater<>> allocations;
  std::vector<uint8_t*> reservations;
  size_t reserved = kReservationSize;  // Of the last one.
  size_t in_use = 0;
};

Memory& TheMemory() {
  static auto* const memory = new Memory;
  return *memory;
}

// No address is used twice and no allocations touch, so a stale or stray pointer finds nothing.
uint8_t* NewDeviceAddress(size_t size) {
  Memory& memory = TheMemory();
  const size_t span = (size / kAlignment + 2) * kAlignment;
  if (memory.reserved + span > kReservationSize) {
    void* start = mmap(nullptr, kReservationSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) Decline(kOutOfMemory, "out of addresses");
    memory.reservations.push_back(static_cast<uint8_t*>(start));
    memory.reserved = 0;
  }
  memory.reserved += span;
  return memory.reservations.back() + memory.reserved - span;
}

bool IsDeviceAddress(const uint8_t* address) {
  return std::ranges::any_of(TheMemory().reservations, [&](const uint8_t* start) {
    return address >= start && address < start + kReservationSize;
  });
}

void Account(const Allocation& allocation, int64_t sign) {
  TheMemory().in_use += sign * allocation.size;
  if (allocation.owner == Owner::kTest) return;
  Count(CANN_LIVE_ALLOCATIONS, sign);
  Count(CANN_LIVE_BYTES, sign * static_cast<int64_t>(allocation.size));
}

}  // namespace

void* Allocate(int32_t device, size_t size, Owner owner) {
  Require(size > 0, "the size must not be 0", kInvalidParameter);
  if (size > kCapacity - TheMemory().in_use) Decline(kOutOfMemory, "out of memory");
  auto* bytes = static_cast<uint8_t*>(operator new(size, std::align_val_t{kAlignment}));
  std::memset(bytes, kPoison, size);
  auto allocation = std::make_shared<Allocation>(Allocation{{bytes, {}}, size, device, owner});
  uint8_t* address = device == kHost ? bytes : NewDeviceAddress(size);
  Account(*allocation, 1);
  TheMemory().allocations.emplace(address, std::move(allocation));
  return address;
}

void Free(void* address, bool is_host, Owner owner) {
  auto& allocations = TheMemory().allocations;
  const auto found = allocations.find(static_cast<uint8_t*>(address));
  Require(found != allocations.end(), "not the start of a live allocation", kInvalidParameter);
  Require((found->second->device == kHost) == is_host && found->second->owner == owner,
          "the memory came from another allocator", kInvalidParameter);
  const bool is_in_use = found->second.use_count() > 1;
  Account(*found->second, -1);
  allocations.erase(found);
  Require(!is_in_use, "memory was freed before the work that uses it had run", kSuccess);
}

Range Locate(const void* address, size_t size) {
  Require(address != nullptr, "the address is null", kInvalidParameter);
  const auto* first = static_cast<const uint8_t*>(address);
  const auto below = TheMemory().allocations.lower_bound(first);
  if (below != TheMemory().allocations.end()) {
    const auto& [start, allocation] = *below;
    if (const size_t offset = first - start; offset < allocation->size) {
      const size_t room = allocation->size - offset;
      Require(size <= room, "the range runs past the end of its allocation", kInvalidParameter);
      return {allocation->bytes.get() + offset, room, allocation->device, allocation};
    }
  }
  Require(!IsDeviceAddress(first), "the address is in no live allocation", kInvalidParameter);
  return {const_cast<uint8_t*>(first), size};
}

Range LocateOnDevice(const void* address, size_t size) {
  Range range = Locate(address, size);
  Require(range.device != kHost, "expected device memory, not the host's", kInvalidParameter);
  return range;
}

}  // namespace pullback::cann
