#include "core/runtime/process_lock.h"

#include <pthread.h>

namespace pullback {
namespace {

constinit std::mutex process_mutex;

[[gnu::constructor]] void HoldAcrossFork() {
  const auto unlock = [] { process_mutex.unlock(); };
  pthread_atfork([] { process_mutex.lock(); }, unlock, unlock);
}

}  // namespace

std::unique_lock<std::mutex> LockProcess() { return std::unique_lock(process_mutex); }

}  // namespace pullback
