// Files, as far as checkpoints need them.
#ifndef PULLBACK_CORE_RUNTIME_OS_FILE_H_
#define PULLBACK_CORE_RUNTIME_OS_FILE_H_

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>

#include "core/tensor/error.h"

namespace pullback::os {

// The system refused. The message says what was tried and why it failed, but not the path.
class FileError : public Error {
 public:
  FileError(int number, const std::string& message)
      : Error(PBK_FILE_ERROR, message), number_(number) {}
  int number() const { return number_; }  // As errno gave it.

 private:
  int number_;
};

// What every system words alike.
[[noreturn]] inline void FailTo(const char* action, int number = errno) {
  throw FileError(number, Concat("cannot ", action, ": ", std::strerror(number)));
}
inline constexpr char kNotRegular[] = "it is a pipe, a socket or a device, expected a regular file";
inline constexpr char kTruncated[] = "it has become shorter since it was opened";
inline std::string TemporaryName(uint64_t key) { return Concat(".pullback-", key, ".tmp"); }

#ifdef _WIN32
using NativeFile = intptr_t;  // A HANDLE.
using NativePath = std::wstring;
#else
using NativeFile = int;
using NativePath = std::string;
#endif
inline constexpr NativeFile kNoFile = -1;

// An open file, or none, which is closed at the end of the scope.
class Descriptor {
 public:
  explicit Descriptor(NativeFile file = kNoFile) : file_(file) {}
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() { Reset(kNoFile); }

  explicit operator bool() const { return file_ != kNoFile; }
  NativeFile get() const { return file_; }
  bool Reset(NativeFile file);  // False if closing the old one failed.

 private:
  NativeFile file_;
};

// A regular file, which any number of threads may read at once.
class InputFile {
 public:
  explicit InputFile(const char* path);

  int64_t size() const { return size_; }
  void Read(int64_t offset, std::span<std::byte> bytes) const;

 private:
  Descriptor file_;
  int64_t size_ = 0;
};

// A new file that takes the place of `path` at Commit, all at once. Until then it lies beside it
// under another name, and without a Commit it is removed. A symbolic link is followed, and a file
// that is replaced passes on its permissions.
class Replacement {
 public:
  explicit Replacement(const char* path);
  Replacement(const Replacement&) = delete;
  ~Replacement();

  void Write(std::span<const std::byte> bytes);
  void Commit();

 private:
  NativePath target_;
  NativePath folder_;     // Ready for a name to follow.
  NativePath temporary_;  // Empty once committed.
  Descriptor file_;
};

}  // namespace pullback::os

#endif  // PULLBACK_CORE_RUNTIME_OS_FILE_H_
