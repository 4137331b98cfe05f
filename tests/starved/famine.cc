#include "tests/starved/famine.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's own names for what is replaced here
extern "C" void* __libc_memalign(size_t alignment, size_t size);
extern "C" void __libc_free(void* block);
// NOLINTEND(bugprone-reserved-identifier)

namespace pullback::test {
namespace {

struct Ledger {
  std::mutex mutex;
  uintptr_t library_begin = 0;
  uintptr_t library_end = 0;
  int64_t requests = 0;
  int64_t first_refused = 0;
  int64_t last_refused = 0;
  // Blocks are known by address, since a tail call to free does not return to the library.
  std::array<void*, 1 << 14> blocks{};
  int64_t block_count = 0;
  int64_t mapped_bytes = 0;
  int64_t threads_allowed = INT64_MAX;
  int64_t threads_refused = 0;

  bool IsLibrary(const void* caller) const {
    const auto address = reinterpret_cast<uintptr_t>(caller);
    return address >= library_begin && address < library_end;
  }

  bool Refuses() {
    ++requests;
    if (requests < first_refused || requests > last_refused) return false;
    errno = ENOMEM;
    return true;
  }
};
constinit Ledger ledger;

[[gnu::constructor]] void FindLibrary() {
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* /*data*/) {
        if (std::strstr(object->dlpi_name, "/libpullback.so") == nullptr) return 0;
        ledger.library_begin = object->dlpi_addr;
        for (int i = 0; i < object->dlpi_phnum; ++i) {
          const auto& segment = object->dlpi_phdr[i];
          ledger.library_end = std::max<uintptr_t>(
              ledger.library_end, object->dlpi_addr + segment.p_vaddr + segment.p_memsz);
        }
        return 1;
      },
      nullptr);
}

void* Allocate(const void* caller, size_t alignment, size_t size) {
  if (!ledger.IsLibrary(caller)) return __libc_memalign(alignment, size);
  const std::scoped_lock lock(ledger.mutex);
  if (ledger.Refuses()) return nullptr;
  return ledger.blocks.at(ledger.block_count++) = __libc_memalign(alignment, size);
}

}  // namespace

Famine::Famine(int64_t first_refused, int64_t last_refused) {
  ledger.requests = 0;
  ledger.first_refused = first_refused;
  ledger.last_refused = last_refused;
}

Famine::~Famine() { ledger.last_refused = 0; }

bool Famine::has_struck() const { return ledger.requests >= ledger.first_refused; }

int64_t MemoryHeld() { return ledger.block_count + ledger.mapped_bytes; }

int64_t AllowThreads(int64_t count) {
  ledger.threads_allowed = count;
  return std::exchange(ledger.threads_refused, 0);
}

}  // namespace pullback::test

using pullback::test::Allocate;
using pullback::test::ledger;

void* malloc(size_t size) noexcept {
  return Allocate(__builtin_return_address(0), alignof(std::max_align_t), size);
}

void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return Allocate(__builtin_return_address(0), alignment, size);
}

void free(void* block) noexcept {
  const std::scoped_lock lock(ledger.mutex);
  void** const end = ledger.blocks.data() + ledger.block_count;
  if (void** entry = std::find(ledger.blocks.data(), end, block); entry != end) {
    *entry = ledger.blocks[--ledger.block_count];
  }
  __libc_free(block);
}

void* mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) noexcept {
  const std::scoped_lock lock(ledger.mutex);
  const bool counts = ledger.IsLibrary(__builtin_return_address(0));
  if (counts && ledger.Refuses()) return MAP_FAILED;
  const long mapped = syscall(SYS_mmap, address, size, protection, flags, file, offset);
  if (counts && mapped != -1) ledger.mapped_bytes += static_cast<int64_t>(size);
  return reinterpret_cast<void*>(mapped);  // NOLINT(performance-no-int-to-ptr)
}

int munmap(void* address, size_t size) noexcept {
  const std::scoped_lock lock(ledger.mutex);
  if (ledger.IsLibrary(__builtin_return_address(0))) {
    ledger.mapped_bytes -= static_cast<int64_t>(size);
  }
  return static_cast<int>(syscall(SYS_munmap, address, size));
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                   void* argument) noexcept {
  if (ledger.IsLibrary(__builtin_return_address(0)) && ledger.threads_allowed-- <= 0) {
    ++ledger.threads_refused;
    return EAGAIN;
  }
  const auto real = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  return real(thread, attributes, body, argument);
}
