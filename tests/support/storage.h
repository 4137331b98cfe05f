// The memory of a test's tensor.
#ifndef PULLBACK_TESTS_SUPPORT_STORAGE_H_
#define PULLBACK_TESTS_SUPPORT_STORAGE_H_

#include <cstdint>
#include <memory>
#include <vector>

namespace pullback::test {

using Bytes = std::vector<uint8_t>;

inline constexpr int64_t kAlignment = 64;

// Whether PULLBACK_TEST_FENCED is set. Each tensor then reaches the library with its first byte
// just after a page that faults, or with its last byte just before one.
bool IsFenced();

// Tests read and write the host's bytes. The library may get a twin of them instead: in device
// memory of the same alignment, or fenced.
class Storage {
 public:
  Storage(size_t size, uint8_t fill) : host_(size, fill) {}

  // The bytes from the lowest element to the end of the highest.
  void SetExtent(int64_t begin, int64_t end) { begin_ = begin, end_ = end; }

  Bytes& host() { return host_; }
  uint8_t* twin();
  // Each acts at once, whatever is queued.
  void Upload();
  void Download();

 private:
  void MakeFencedTwin();

  Bytes host_;
  int64_t begin_ = 0;  // Once there is a fenced twin, these bound the bytes that it has.
  int64_t end_ = 0;
  std::shared_ptr<void> twin_memory_;
  uint8_t* twin_ = nullptr;
};

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_SUPPORT_STORAGE_H_
