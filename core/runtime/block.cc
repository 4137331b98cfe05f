#include "core/runtime/block.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/runtime/os/os.h"
#include "core/runtime/process_lock.h"
#include "core/runtime/red_zone.h"
#include "core/tensor/integers.h"

namespace pullback {
namespace {

// From this size up, malloc would map and unmap the memory at each call.
constexpr int64_t kLargeBlock = 128 << 10;
constexpr int64_t kAddressSpace = int64_t{1} << 56;

// Room for the results of one large training step.
constexpr int64_t kMaxCachedBytes = 512 << 20;
constexpr int kMaxCachedBlocks = 64;

struct Mapping {
  std::byte* data = nullptr;
  int64_t size = 0;
};

class MappingCache {
 public:
  // The smallest mapping that holds `bytes` and would be at least half used; of several, the
  // newest, which is likeliest to be in the CPU's caches.
  Mapping Take(int64_t bytes) {
    const auto lock = LockProcess();
    int best = -1;
    for (int i = 0; i < count_; ++i) {
      const int64_t size = oldest_first_[i].size;
      if (size >= bytes && size <= (best < 0 ? 2 * bytes : oldest_first_[best].size)) best = i;
    }
    return best < 0 ? Mapping{} : Remove(best);
  }

  void Put(Mapping mapping) {
    if (mapping.size > kMaxCachedBytes) {
      os::UnmapPages(mapping.data, mapping.size);
      return;
    }
    const auto lock = LockProcess();
    while (count_ == kMaxCachedBlocks || bytes_ + mapping.size > kMaxCachedBytes) UnmapOldest();
    oldest_first_[count_++] = mapping;
    bytes_ += mapping.size;
  }

  void Clear() {
    const auto lock = LockProcess();
    while (count_ > 0) UnmapOldest();
  }

 private:
  Mapping Remove(int index) {
    const Mapping mapping = oldest_first_[index];
    std::shift_left(oldest_first_.begin() + index, oldest_first_.begin() + count_--, 1);
    bytes_ -= mapping.size;
    return mapping;
  }

  void UnmapOldest() {
    const Mapping oldest = Remove(0);
    os::UnmapPages(oldest.data, oldest.size);
  }

  std::array<Mapping, kMaxCachedBlocks> oldest_first_;
  int count_ = 0;
  int64_t bytes_ = 0;
};

constinit MappingCache cache;

// Four sizes per doubling, so that results of slowly changing shape find each other's blocks.
int64_t SizeClass(int64_t bytes) {
  return RoundUp(bytes, static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(bytes))) / 4);
}

Mapping Map(int64_t size) {
  std::byte* data = os::MapPages(size);
  return {data, data != nullptr ? size : 0};
}

}  // namespace

Block::Block(int64_t bytes) {
  if (bytes <= kLargeBlock - kCacheLine) {
    const int64_t size = RoundUp(std::max<int64_t>(bytes, 1), kCacheLine);
    data_ = os::AllocateAligned(kCacheLine, size);
    if (data_ != nullptr) size_ = size;
  } else if (bytes < kAddressSpace) {
    bytes = std::max(bytes, kLargeBlock);
    Mapping mapping = cache.Take(bytes);
    if (mapping.data == nullptr) mapping = Map(SizeClass(bytes));
    data_ = mapping.data;
    size_ = mapping.size;
  }
}

Block::~Block() {
  MarkUsable(data_, size_);
  if (size_ < kLargeBlock) {
    os::FreeAligned(data_);
  } else {
    cache.Put({data_, size_});
  }
}

void ReleaseCachedBlocks() { cache.Clear(); }

}  // namespace pullback
