#ifndef PULLBACK_CORE_CHECKPOINT_READER_H_
#define PULLBACK_CORE_CHECKPOINT_READER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "core/checkpoint/header.h"
#include "core/runtime/os/file.h"

namespace pullback::checkpoint {

// The bytes of a checkpoint: an open file, or borrowed memory.
class Source {
 public:
  explicit Source(const char* path) : file_(std::in_place, path) {}
  explicit Source(std::span<const std::byte> memory) : memory_(memory) {}

  int64_t size() const { return file_ ? file_->size() : std::ssize(memory_); }
  void Read(int64_t offset, std::span<std::byte> bytes) const;

 private:
  std::optional<os::InputFile> file_;
  std::span<const std::byte> memory_;
};

// Reads and checks all that can be wrong with a checkpoint, which takes nothing of its data but the
// size. Sets `data_offset` to where that begins.
Header ReadHeader(const Source& source, int64_t& data_offset);

}  // namespace pullback::checkpoint

#endif  // PULLBACK_CORE_CHECKPOINT_READER_H_
