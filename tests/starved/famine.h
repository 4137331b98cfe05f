// Makes the library's requests for memory and threads fail. The program that links this replaces
// malloc and its kin, and tells the library's calls from others by their return address.
#ifndef PULLBACK_TESTS_STARVED_FAMINE_H_
#define PULLBACK_TESTS_STARVED_FAMINE_H_

#include <cstdint>

namespace pullback::test {

// While one lives, the library's allocations are counted from 1, and some are refused.
class Famine {
 public:
  Famine(int64_t first_refused, int64_t last_refused);
  Famine(const Famine&) = delete;
  ~Famine();

  bool has_struck() const;
};

// The blocks and the mapped bytes that the library holds.
int64_t MemoryHeld();

// Lets only this many more threads start. Returns how many were refused since the last call.
int64_t AllowThreads(int64_t count);

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_STARVED_FAMINE_H_
