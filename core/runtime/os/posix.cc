// What Linux and macOS do alike.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include <bit>
#include <csignal>
#include <cstdlib>

#include "core/runtime/os/os.h"

namespace pullback::os {
namespace {

#ifdef MADV_HUGEPAGE
constexpr int64_t kHugePage = 2 << 20;
void AskForHugePages(std::byte* data, int64_t bytes) { madvise(data, bytes, MADV_HUGEPAGE); }
#else
constexpr int64_t kHugePage = INT64_MAX;
void AskForHugePages(std::byte* /*data*/, int64_t /*bytes*/) {}
#endif

// Null in a static program. Naming dlopen to the linker would make glibc warn at each static link.
auto FindDlopen() { return reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_DEFAULT, "dlopen")); }

}  // namespace

std::byte* AllocateAligned(int64_t alignment, int64_t bytes) {
  return static_cast<std::byte*>(std::aligned_alloc(alignment, bytes));
}

void FreeAligned(std::byte* data) { std::free(data); }

std::byte* MapPages(int64_t bytes) {
  // Only an aligned range gets huge pages: map more than is needed, then trim both ends.
  const int64_t slack = bytes >= kHugePage ? kHugePage : 0;
  void* mapped =
      mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  auto* data = static_cast<std::byte*>(mapped);
  if (slack == 0) return data;

  const uintptr_t head = -reinterpret_cast<uintptr_t>(data) % kHugePage;
  if (head > 0) munmap(data, head);
  munmap(data + head + bytes, slack - head);
  AskForHugePages(data + head, bytes);
  return data + head;
}

void UnmapPages(std::byte* data, int64_t bytes) { munmap(data, bytes); }

bool Thread::Start(void (*body)(void*), void* argument) {
  body_ = body;
  argument_ = argument;
  const auto enter = [](void* erased) -> void* {
    const auto& self = *static_cast<Thread*>(erased);
    self.body_(self.argument_);
    return nullptr;
  };
  // A thread begins with its creator's mask.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  pthread_t thread{};
  const bool started = pthread_create(&thread, nullptr, enter, this) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  handle_ = std::bit_cast<void*>(thread);
  return started;
}

void Thread::Join() const { pthread_join(std::bit_cast<pthread_t>(handle_), nullptr); }

void OnFork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
}

bool IsStaticProgram() { return FindDlopen() == nullptr; }

void* OpenLibrary(const char* name) { return FindDlopen()(name, RTLD_LAZY); }

std::string LibraryFailure() { return dlerror(); }

void* FindSymbol(void* library, const char* name) { return dlsym(library, name); }

bool FillRandomly(std::span<std::byte> bytes) {
  return getentropy(bytes.data(), bytes.size()) == 0;
}

}  // namespace pullback::os
