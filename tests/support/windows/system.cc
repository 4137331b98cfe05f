#include "tests/support/system.h"

#include <windows.h>

#include <cstdlib>
#include <new>

namespace pullback::test {

int64_t PageSize() { return 4096; }

std::shared_ptr<uint8_t> MapFenced(int64_t bytes) {
  void* memory = VirtualAlloc(nullptr, bytes + 2 * PageSize(), MEM_RESERVE, PAGE_NOACCESS);
  if (memory == nullptr) throw std::bad_alloc();
  uint8_t* const first = static_cast<uint8_t*>(memory) + PageSize();
  VirtualAlloc(first, bytes, MEM_COMMIT, PAGE_READWRITE);
  return {first, [=](uint8_t*) { VirtualFree(memory, 0, MEM_RELEASE); }};
}

void SetVariable(const char* name, const char* value) {
  _putenv_s(name, value != nullptr ? value : "");
}

}  // namespace pullback::test
