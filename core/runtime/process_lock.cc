#include "core/runtime/process_lock.h"

#include "core/runtime/os/os.h"

namespace pullback {
namespace {

std::mutex process_mutex;

[[gnu::constructor]] void HoldAcrossFork() {
  const auto unlock = [] { process_mutex.unlock(); };
  os::OnFork([] { process_mutex.lock(); }, unlock, unlock);
}

}  // namespace

std::unique_lock<std::mutex> LockProcess() { return std::unique_lock(process_mutex); }

}  // namespace pullback
