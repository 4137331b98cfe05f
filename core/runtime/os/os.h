// All that the core asks of an operating system, but for files, which are in file.h. A source in
// this folder begins with the name of the systems that build it: posix is Linux and macOS.
#ifndef PULLBACK_CORE_RUNTIME_OS_OS_H_
#define PULLBACK_CORE_RUNTIME_OS_OS_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace pullback::os {

// ---- Memory. Each returns null if the system refuses.

// From the heap. `bytes` is a multiple of `alignment`.
std::byte* AllocateAligned(int64_t alignment, int64_t bytes);
void FreeAligned(std::byte* data);

// Fresh pages, and huge ones if the system has them to give. `bytes` is a multiple of 32 KiB.
std::byte* MapPages(int64_t bytes);
void UnmapPages(std::byte* data, int64_t bytes);

// ---- Processors

// How many the process may use.
int64_t CpuCount();

// Which ones, a bit each, up to Linux's 8192. That is not always where the calling thread may run.
// Only Linux needs to be told: elsewhere the set is empty.
using CpuSet = std::array<uint64_t, 128>;
CpuSet CpusOfProcess() noexcept;

// The size of the data cache of level 1, 2 or 3, or 0 if the system does not say.
int64_t CacheBytes(int level);

// Whether this process may use the AMX tiles of its CPU from now on.
bool RequestTiles();

// ---- Threads

// It takes none of the host's signals.
class Thread {
 public:
  bool Start(void (*body)(void*), void* argument);
  // Names it, and frees it from its creator's affinity, as far as the system allows.
  void Settle(const CpuSet& cpus) const;
  void Join() const;

 private:
  void (*body_)(void*) = nullptr;
  void* argument_ = nullptr;
  void* handle_ = nullptr;
};

// Sleeps if `word` holds `value`, until it is woken, or for no reason.
void SleepOn(std::atomic<uint32_t>& word, uint32_t value);
void WakeAll(std::atomic<uint32_t>& word);

// Any of the three may be null.
void OnFork(void (*before)(), void (*in_parent)(), void (*in_child)());

// ---- Shared libraries

// A static program has no dynamic linker, and can open none.
bool IsStaticProgram();
// It stays open. After a null, LibraryFailure says why.
void* OpenLibrary(const char* name);
std::string LibraryFailure();
void* FindSymbol(void* library, const char* name);

// ---- Randomness

// At most 256 bytes.
bool FillRandomly(std::span<std::byte> bytes);

}  // namespace pullback::os

#endif  // PULLBACK_CORE_RUNTIME_OS_OS_H_
