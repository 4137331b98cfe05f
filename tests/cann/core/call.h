// What every CANN call goes through: one lock, the counters, injected failures, and the record of
// violations. All the rest of the stand-in runs under that lock, and fails by throwing.
#ifndef PULLBACK_TESTS_CANN_CORE_CALL_H_
#define PULLBACK_TESTS_CANN_CORE_CALL_H_

#include <array>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>

#include "tests/cann/control.h"
#include "tests/cann/core/acl.h"

namespace pullback::cann {

struct Failure {
  Status status;
  std::string message;
  bool is_violation = true;
};

// Fails the call, and records that its caller broke `rule`.
void Require(bool holds, const char* rule, Status status = kInvalidArgument);
// Fails the call through no fault of its caller.
[[noreturn]] void Decline(Status status, const char* reason);

struct Ledger {
  std::mutex mutex;
  std::array<int64_t, CANN_BYTES_TO_HOST + 1> counts{};
  std::string violations;
  std::string launches;
  int64_t call_to_fail = 0;
  const char* failed_call = "";
  bool fail_next_kernel = false;
};

Ledger& TheLedger();
inline void Count(cann_counter counter, int64_t change = 1) {
  TheLedger().counts[counter] += change;
}

// Whether a call that is made to fail does its job all the same.
enum class OnInjection { kSkip, kRun };

Status Call(const char* name, OnInjection on_injection, const std::function<void()>& body);
bool IsInjecting();
// Runs `body`, and turns a Failure into a status, the thread's message and perhaps a violation.
Status Attempt(const char* name, const std::function<void()>& body);
// The thread's message or null, once. It spoils the text that it returned before.
const char* TakeMessage();

// A handle that faults if it is dereferenced, and is never given out again.
void* NewHandle();

}  // namespace pullback::cann

#endif  // PULLBACK_TESTS_CANN_CORE_CALL_H_
