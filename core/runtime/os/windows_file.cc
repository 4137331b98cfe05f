// Files on Windows. A path is UTF-8.
#include <windows.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <system_error>
#include <utility>
#include <vector>

#include "core/runtime/os/file.h"
#include "core/runtime/random.h"

namespace pullback::os {
namespace {

constexpr size_t kMostBytesAtOnce = 16 << 20;  // A network share may refuse much more.
constexpr DWORD kLongestPause = 1024;          // Milliseconds, and so two seconds in all.

[[noreturn]] void FailAsWindowsDid(const char* action) {
  const auto cause = std::system_category().default_error_condition(GetLastError());
  FailTo(action, cause.category() == std::generic_category() ? cause.value() : EIO);
}

HANDLE HandleOf(const Descriptor& file) { return std::bit_cast<HANDLE>(file.get()); }

std::wstring Widen(const char* path) {
  const int size = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, nullptr, 0);
  Require(size > 0, "its name is not valid UTF-8");
  std::wstring wide(size - 1, L'\0');
  MultiByteToWideChar(CP_UTF8, 0, path, -1, wide.data(), size);
  return wide;
}

// It locks nothing, and opens a folder too, so that RequireRegular can say what it is.
NativeFile OpenExisting(const std::wstring& path, DWORD access) {
  return std::bit_cast<NativeFile>(
      CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                  nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
}

// Returns its size.
int64_t RequireRegular(const Descriptor& file, const char* action) {
  Require(GetFileType(HandleOf(file)) == FILE_TYPE_DISK, kNotRegular);
  BY_HANDLE_FILE_INFORMATION status{};
  if (GetFileInformationByHandle(HandleOf(file), &status) == 0) FailAsWindowsDid(action);
  if ((status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) FailTo(action, EISDIR);
  return int64_t{status.nFileSizeHigh} << 32 | status.nFileSizeLow;
}

// Past any links. Some drivers cannot tell, and have no links either.
std::wstring FinalPath(const Descriptor& file, const std::wstring& given) {
  std::wstring path(GetFinalPathNameByHandleW(HandleOf(file), nullptr, 0, 0), L'\0');
  const DWORD length = GetFinalPathNameByHandleW(HandleOf(file), path.data(), path.size(), 0);
  return length > 0 && length < path.size() ? path.substr(0, length) : given;
}

// Who may use it. Empty if the file system has no such notion.
std::vector<std::byte> PermissionsOf(const Descriptor& file) {
  DWORD size = 0;
  GetKernelObjectSecurity(HandleOf(file), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<std::byte> permissions(size);
  const bool known = GetKernelObjectSecurity(HandleOf(file), DACL_SECURITY_INFORMATION,
                                             permissions.data(), size, &size) != 0;
  return known ? permissions : std::vector<std::byte>();
}

}  // namespace

bool Descriptor::Reset(NativeFile file) {
  const NativeFile old = std::exchange(file_, file);
  return old == kNoFile || CloseHandle(std::bit_cast<HANDLE>(old)) != 0;
}

InputFile::InputFile(const char* path) {
  const std::wstring wide = Widen(path);
  file_.Reset(OpenExisting(wide, GENERIC_READ));
  if (!file_) FailAsWindowsDid("open it");
  size_ = RequireRegular(file_, "open it");
}

void InputFile::Read(int64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    OVERLAPPED position{};
    position.Offset = static_cast<DWORD>(offset);
    position.OffsetHigh = static_cast<DWORD>(offset >> 32);
    DWORD count = 0;
    const size_t wanted = std::min(bytes.size(), kMostBytesAtOnce);
    if (ReadFile(HandleOf(file_), bytes.data(), wanted, &count, &position) == 0 &&
        GetLastError() != ERROR_HANDLE_EOF) {
      FailAsWindowsDid("read it");
    }
    Require(count > 0, kTruncated);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

Replacement::Replacement(const char* path) : target_(Widen(path)) {
  std::vector<std::byte> permissions;
  if (const Descriptor old(OpenExisting(target_, GENERIC_WRITE | FILE_READ_ATTRIBUTES)); old) {
    RequireRegular(old, "write it");
    target_ = FinalPath(old, target_);
    permissions = PermissionsOf(old);
  } else if (GetLastError() != ERROR_FILE_NOT_FOUND) {
    FailAsWindowsDid("write it");
  }

  SECURITY_ATTRIBUTES security{sizeof security, permissions.empty() ? nullptr : permissions.data(),
                               FALSE};
  folder_ = target_.substr(0, target_.find_last_of(L"/\\:") + 1);
  for (uint64_t key = Derive(GetTickCount64(), GetCurrentThreadId()); !file_; ++key) {
    temporary_ = folder_ + Widen(TemporaryName(key).c_str());
    file_.Reset(std::bit_cast<NativeFile>(
        CreateFileW(temporary_.c_str(), GENERIC_WRITE, 0, &security, CREATE_NEW, 0, nullptr)));
    if (!file_ && GetLastError() != ERROR_FILE_EXISTS) {
      FailAsWindowsDid("create a file in its folder");
    }
  }
}

Replacement::~Replacement() {
  file_.Reset(kNoFile);
  if (!temporary_.empty()) DeleteFileW(temporary_.c_str());
}

void Replacement::Write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    DWORD count = 0;
    const size_t wanted = std::min(bytes.size(), kMostBytesAtOnce);
    if (WriteFile(HandleOf(file_), bytes.data(), wanted, &count, nullptr) == 0) {
      FailAsWindowsDid("write it");
    }
    bytes = bytes.subspan(count);
  }
}

// Windows refuses this while anyone has either file open, as a virus scanner does for a moment.
// ReplaceFileW would mind less, but it takes two renames, with no file in between.
void Replacement::Commit() {
  if (FlushFileBuffers(HandleOf(file_)) == 0 || !file_.Reset(kNoFile)) FailAsWindowsDid("write it");
  constexpr DWORD kFlags = MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH;
  for (DWORD pause = 1; MoveFileExW(temporary_.c_str(), target_.c_str(), kFlags) == 0; pause *= 2) {
    const DWORD cause = GetLastError();
    const bool may_pass = cause == ERROR_ACCESS_DENIED || cause == ERROR_SHARING_VIOLATION;
    if (!may_pass || pause > kLongestPause) FailAsWindowsDid("replace it");
    Sleep(pause);
  }
  temporary_.clear();
}

}  // namespace pullback::os
