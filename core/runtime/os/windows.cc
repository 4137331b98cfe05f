// Windows 8 and later, which has neither forks nor signals.
#include <windows.h>
// These need windows.h first.
#include <bcrypt.h>
#include <malloc.h>

#include <bit>

#include "core/runtime/os/os.h"
#include "core/tensor/error.h"

namespace pullback::os {
namespace {

// The code stays mapped after FreeLibrary, because the deleters of exported tensors may outlive
// every handle. Elsewhere the linker sees to that.
[[gnu::constructor]] void PinThisLibrary() {
  HMODULE self = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<LPCWSTR>(&PinThisLibrary), &self);
}

}  // namespace

std::byte* AllocateAligned(int64_t alignment, int64_t bytes) {
  return static_cast<std::byte*>(_aligned_malloc(bytes, alignment));
}

void FreeAligned(std::byte* data) { _aligned_free(data); }

// Huge pages would need a privilege that users lack.
std::byte* MapPages(int64_t bytes) {
  return static_cast<std::byte*>(
      VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE));
}

void UnmapPages(std::byte* data, int64_t /*bytes*/) { VirtualFree(data, 0, MEM_RELEASE); }

// The mask covers one group of up to 64 processors, and is 0 for a process that spans several.
int64_t CpuCount() {
  DWORD_PTR of_process = 0;
  DWORD_PTR of_system = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &of_process, &of_system);
  if (of_process == 0) return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
  return std::popcount(of_process);
}

CpuSet CpusOfProcess() noexcept { return {}; }

int64_t CacheBytes(int level) {
  // A few entries for each of at most 64 processors.
  std::array<SYSTEM_LOGICAL_PROCESSOR_INFORMATION, 512> entries{};
  DWORD size = sizeof entries;
  if (GetLogicalProcessorInformation(entries.data(), &size) == 0) return 0;
  for (const auto& entry : std::span(entries).first(size / sizeof entries[0])) {
    if (entry.Relationship == RelationCache && entry.Cache.Level == level &&
        entry.Cache.Type != CacheInstruction) {
      return entry.Cache.Size;
    }
  }
  return 0;
}

bool RequestTiles() { return false; }

bool Thread::Start(void (*body)(void*), void* argument) {
  body_ = body;
  argument_ = argument;
  const auto enter = [](void* erased) -> DWORD {
    const auto& self = *static_cast<Thread*>(erased);
    self.body_(self.argument_);
    return 0;
  };
  handle_ = CreateThread(nullptr, 0, enter, this, 0, nullptr);
  return handle_ != nullptr;
}

// A new thread has its process's affinity already.
void Thread::Settle(const CpuSet& /*cpus*/) const {}

void Thread::Join() const {
  WaitForSingleObject(handle_, INFINITE);
  CloseHandle(handle_);
}

void SleepOn(std::atomic<uint32_t>& word, uint32_t value) {
  WaitOnAddress(&word, &value, sizeof value, INFINITE);
}

void WakeAll(std::atomic<uint32_t>& word) { WakeByAddressAll(&word); }

void OnFork(void (* /*before*/)(), void (* /*in_parent*/)(), void (* /*in_child*/)()) {}

bool IsStaticProgram() { return false; }

// The flag leaves the current folder out of the search.
void* OpenLibrary(const char* name) {
  return LoadLibraryExA(name, nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

std::string LibraryFailure() { return Concat("Windows error ", GetLastError()); }

void* FindSymbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

bool FillRandomly(std::span<std::byte> bytes) {
  return BCRYPT_SUCCESS(BCryptGenRandom(nullptr, reinterpret_cast<UCHAR*>(bytes.data()),
                                        bytes.size(), BCRYPT_USE_SYSTEM_PREFERRED_RNG));
}

}  // namespace pullback::os
