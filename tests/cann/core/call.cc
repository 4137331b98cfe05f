#include "tests/cann/core/call.h"

#include <algorithm>
#include <string_view>

namespace pullback::cann {
namespace {

// Plain arrays, because a library may still call CANN after the thread's destructors have run.
using Message = std::array<char, 512>;
thread_local Message pending_message;
thread_local std::array<Message, 2> taken_messages;
thread_local size_t messages_taken = 0;

Status InjectedStatus(std::string_view name) {
  if (name.starts_with("aclrtMalloc")) return kOutOfMemory;
  return name.starts_with("aclnn") ? kOperatorInternal : kRuntimeInternal;
}

}  // namespace

void Require(bool holds, const char* rule, Status status) {
  if (!holds) throw Failure{status, rule};
}

void Decline(Status status, const char* reason) { throw Failure{status, reason, false}; }

Ledger& TheLedger() {
  static auto* const ledger = new Ledger;
  return *ledger;
}

bool IsInjecting() { return TheLedger().counts[CANN_CALLS] == TheLedger().call_to_fail; }

Status Call(const char* name, OnInjection on_injection, const std::function<void()>& body) {
  const std::scoped_lock lock(TheLedger().mutex);
  Count(CANN_CALLS);
  if (!IsInjecting()) return Attempt(name, body);
  TheLedger().failed_call = name;
  if (on_injection == OnInjection::kRun) Attempt(name, body);
  return Attempt(name, [&] { Decline(InjectedStatus(name), "injected failure"); });
}

Status Attempt(const char* name, const std::function<void()>& body) {
  try {
    body();
    return kSuccess;
  } catch (const Failure& failure) {
    const std::string text = name + (": " + failure.message);
    if (failure.is_violation) TheLedger().violations += text + "\n";
    pending_message = {};
    text.copy(pending_message.data(), pending_message.size() - 1);
    return failure.status;
  }
}

const char* TakeMessage() {
  std::ranges::replace_if(taken_messages[messages_taken % 2], std::identity(), '?');
  Message& message = taken_messages[++messages_taken % 2];
  message = pending_message;
  pending_message = {};
  return message[0] != 0 ? message.data() : nullptr;
}

void* NewHandle() {
  static uintptr_t last = uintptr_t{0x7A} << 48;  // Beyond the addresses that a process has.
  return reinterpret_cast<void*>(last += 16);     // NOLINT(performance-no-int-to-ptr)
}

}  // namespace pullback::cann
