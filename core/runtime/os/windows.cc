// Windows 8 and later, which has neither forks nor signals.
#include <windows.h>
// These need windows.h first.
#include <bcrypt.h>
#include <malloc.h>

#include <bit>
#include <memory>
#include <new>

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

// A thread neither begins nor ends while another holds the loader's lock, as a DLL's constructors
// and destructors do. So Join waits only for the body, and only if that has begun.
struct Launch {
  ~Launch() {
    if (thread != nullptr) CloseHandle(thread);
    if (body_ended != nullptr) CloseHandle(body_ended);
  }

  static DWORD WINAPI Enter(void* erased) {
    auto* launch = static_cast<Launch*>(erased);
    if (launch->is_claimed.exchange(true)) {
      delete launch;
    } else {
      launch->body(launch->argument);
      SetEvent(launch->body_ended);
    }
    return 0;
  }

  void (*body)(void*);
  void* argument;
  HANDLE body_ended = CreateEventW(nullptr, TRUE, FALSE, nullptr);
  HANDLE thread = nullptr;
  std::atomic<bool> is_claimed = false;  // By the thread or by Join. The second one deletes this.
};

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
  std::unique_ptr<Launch> launch(new (std::nothrow) Launch{body, argument});
  if (launch == nullptr || launch->body_ended == nullptr) return false;
  launch->thread = CreateThread(nullptr, 0, &Launch::Enter, launch.get(), 0, nullptr);
  if (launch->thread == nullptr) return false;
  handle_ = launch.release();
  return true;
}

// A new thread has its process's affinity already.
void Thread::Settle(const CpuSet& /*cpus*/) const {}

void Thread::Join() const {
  auto* launch = static_cast<Launch*>(handle_);
  if (!launch->is_claimed.exchange(true)) return;
  // As a process exits, its threads are killed before the destructors run.
  const std::array either{launch->body_ended, launch->thread};
  WaitForMultipleObjects(either.size(), either.data(), FALSE, INFINITE);
  delete launch;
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
