// Files on Linux and macOS.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <climits>
#include <cstdio>
#include <tuple>
#include <utility>

#include "core/runtime/os/file.h"
#include "core/runtime/random.h"

namespace pullback::os {
namespace {

// Repeats a system call that a signal interrupts.
template <class SystemCall>
auto Uninterrupted(const SystemCall& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

void RequireRegular(const struct stat& status, const char* action) {
  if (S_ISDIR(status.st_mode)) FailTo(action, EISDIR);
  Require(S_ISREG(status.st_mode), kNotRegular);
}

std::string FolderOf(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

// Unlike realpath, this also follows a link to a file that does not exist yet.
std::string FollowLinks(std::string path) {
  constexpr int kMaxLinks = 40;  // Linux's own limit.
  for (int links = 0; links <= kMaxLinks; ++links) {
    std::string next(PATH_MAX, '\0');
    const ssize_t length = readlink(path.c_str(), next.data(), next.size());
    if (length < 0) return path;
    next.resize(length);
    path = next.starts_with('/') ? next : FolderOf(path).append(next);
  }
  FailTo("write it", ELOOP);
}

}  // namespace

bool Descriptor::Reset(NativeFile file) {
  const NativeFile old = std::exchange(file_, file);
  return old == kNoFile || close(old) == 0;
}

// Without O_NONBLOCK, opening a pipe would wait for a writer. A regular file ignores it.
InputFile::InputFile(const char* path)
    : file_(Uninterrupted([&] { return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); })) {
  struct stat status{};
  if (!file_ || fstat(file_.get(), &status) != 0) FailTo("open it");
  RequireRegular(status, "open it");
  size_ = status.st_size;
}

void InputFile::Read(int64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        Uninterrupted([&] { return pread(file_.get(), bytes.data(), bytes.size(), offset); });
    if (count < 0) FailTo("read it");
    Require(count > 0, kTruncated);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

Replacement::Replacement(const char* path)
    : target_(FollowLinks(path)), folder_(FolderOf(target_)) {
  struct stat old{};
  const bool exists = stat(path, &old) == 0;
  if (exists) {
    RequireRegular(old, "write it");
    // A rename would replace even a file that its owner has made read-only.
    if (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0) FailTo("write it");
  } else if (errno != ENOENT || target_.empty()) {
    FailTo("write it");
  }

  // Not mkstemp, whose file would ignore the umask.
  const mode_t mode = exists ? 0600 : 0666;
  uint64_t key = Derive(std::chrono::system_clock::now().time_since_epoch().count(), getpid());
  while (!file_) {
    temporary_ = folder_ + TemporaryName(key++);
    file_.Reset(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (!file_ && errno != EEXIST && errno != EINTR) FailTo("create a file in its folder");
  }
  if (exists) {  // As far as this user and this file system allow.
    std::ignore = fchown(file_.get(), -1, old.st_gid);
    std::ignore = fchmod(file_.get(), old.st_mode & 0777);
    std::ignore = fchown(file_.get(), old.st_uid, -1);
  }
}

Replacement::~Replacement() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void Replacement::Write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        Uninterrupted([&] { return write(file_.get(), bytes.data(), bytes.size()); });
    if (count < 0) FailTo("write it");
    bytes = bytes.subspan(count);
  }
}

void Replacement::Commit() {
  if (Uninterrupted([&] { return fsync(file_.get()); }) != 0 || !file_.Reset(kNoFile)) {
    FailTo("write it");
  }
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) FailTo("replace it");
  temporary_.clear();

  // Makes the rename durable. If this fails, a power cut leaves the old file, which is whole too.
  const Descriptor folder(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder) fsync(folder.get());
}

}  // namespace pullback::os
