#include "core/runtime/arena.h"

#include <algorithm>
#include <utility>

#include "core/runtime/process_lock.h"
#include "core/runtime/red_zone.h"
#include "core/tensor/integers.h"

namespace pullback {
namespace {

constexpr int64_t kFirstBlock = 1 << 20;  // Pages that are never touched cost nothing.
constexpr int64_t kMaxIdleBytes = 256 << 20;

}  // namespace

std::byte* Arena::AllocateBytes(int64_t bytes) {
  if (__builtin_add_overflow(bytes, kRedZone, &bytes)) throw std::bad_alloc();
  Top top = top_;
  while (top.block < blocks_.size() && bytes > blocks_[top.block].size() - top.used) {
    top = {top.block + 1, 0};
  }
  if (top.block == blocks_.size()) {
    // Doubling keeps the blocks few, however the sizes of successive calls grow.
    capacity_ += blocks_.emplace_back(std::max({bytes, capacity_, kFirstBlock})).size();
  }
  top_ = {top.block, top.used + RoundUp(bytes, kCacheLine)};
  std::byte* const data = blocks_[top.block].data() + top.used;
  MarkUsable(data, RoundUp(bytes, kCacheLine) - kRedZone, kRedZone);
  return data;
}

std::unique_ptr<Arena> ArenaPool::Borrow() {
  if (const auto lock = LockProcess(); first_idle_ != nullptr) {
    idle_bytes_ -= first_idle_->capacity_;
    return std::exchange(first_idle_, std::move(first_idle_->next_idle_));
  }
  return std::make_unique<Arena>();
}

void ArenaPool::Return(std::unique_ptr<Arena> arena) noexcept {
  arena->top_ = {};
  const auto lock = LockProcess();
  if (idle_bytes_ + arena->capacity_ > kMaxIdleBytes) return;  // Freed after the lock is.
  idle_bytes_ += arena->capacity_;
  arena->next_idle_ = std::move(first_idle_);
  first_idle_ = std::move(arena);
}

void ArenaPool::Clear() noexcept {
  std::unique_ptr<Arena> idle;  // Freed after the lock is.
  const auto lock = LockProcess();
  idle.swap(first_idle_);
  idle_bytes_ = 0;
}

}  // namespace pullback
