// Copies pieces to a result. When streaming, pieces that follow one another are joined into whole
// cache lines, which then need not be read from memory before they are written.
#if defined(PULLBACK_CORE_CPU_REPEAT_INTERLEAVE_WRITER_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef PULLBACK_CORE_CPU_REPEAT_INTERLEAVE_WRITER_INL_H_
#undef PULLBACK_CORE_CPU_REPEAT_INTERLEAVE_WRITER_INL_H_
#else
#define PULLBACK_CORE_CPU_REPEAT_INTERLEAVE_WRITER_INL_H_
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/cpu/stream-inl.h"
#include "core/cpu/vectors-inl.h"
#include "core/runtime/block.h"

HWY_BEFORE_NAMESPACE();
namespace pullback::cpu::HWY_NAMESPACE {

// Kernels build their result in chunks of this size, in L1 and with slack for a vector to
// overshoot.
inline constexpr int64_t kChunkBytes = 2048;

class Writer {
 public:
  explicit Writer(bool stream) : stream_(stream) {}
  Writer(const Writer&) = delete;
  ~Writer() { Release(); }

  void Copy(const void* piece, int64_t size, std::byte* to) {
    if (!stream_) {
      std::memcpy(to, piece, size);
      return;
    }
    const auto* from = static_cast<const std::byte*>(piece);
    if (to != held_for_ + held_) Release();
    const int64_t to_boundary = BytesToNextLine(to);
    int64_t done = std::min(size, to_boundary);
    Hold(from, done, to);
    if (done < to_boundary) return;
    Release();
    for (; done + kCacheLine <= size; done += kCacheLine) StreamLine(from + done, to + done);
    Hold(from + done, size - done, to + done);
  }

 private:
  void Hold(const std::byte* from, int64_t size, std::byte* to) {
    if (size == 0) return;
    if (held_ == 0) held_for_ = to;
    std::memcpy(line_ + held_, from, size);
    held_ += size;
  }

  void Release() {
    if (held_ == kCacheLine) {
      StreamLine(line_, held_for_);
    } else if (held_ > 0) {
      std::memcpy(held_for_, line_, held_);
    }
    held_ = 0;
  }

  alignas(kCacheLine) std::byte line_[kCacheLine];  // Bytes that wait for the rest of their line.
  std::byte* held_for_ = nullptr;
  int64_t held_ = 0;
  bool stream_;
};

}  // namespace pullback::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // PULLBACK_CORE_CPU_REPEAT_INTERLEAVE_WRITER_INL_H_
