#include "tests/support/system.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <new>

namespace pullback::test {

int64_t PageSize() { return sysconf(_SC_PAGESIZE); }

std::shared_ptr<uint8_t> MapFenced(int64_t bytes) {
  const int64_t size = bytes + 2 * PageSize();
  void* memory = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  uint8_t* const first = static_cast<uint8_t*>(memory) + PageSize();
  mprotect(first, bytes, PROT_READ | PROT_WRITE);
  return {first, [=](uint8_t*) { munmap(memory, size); }};
}

void SetVariable(const char* name, const char* value) {
  if (value == nullptr) {
    unsetenv(name);
  } else {
    setenv(name, value, 1);
  }
}

}  // namespace pullback::test
