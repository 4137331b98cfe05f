#include "core/runtime/thread_pool.h"

#include <array>
#include <atomic>

#include "core/runtime/block.h"
#include "core/runtime/os/os.h"
#include "core/runtime/process_lock.h"
#include "core/runtime/signal.h"

namespace pullback {
namespace {

// A thread with a mailbox. Callers claim workers one by one, so concurrent calls share the pool
// without a queue or a lock:
//
//   kIdle -caller-> kClaimed -caller-> kOffered -worker-> kRunning -worker-> kDone -caller-> kIdle
//                                         `-caller withdraws-> kIdle
class alignas(kCacheLine) Worker {
 public:
  bool Start(const os::CpuSet& cpus) {
    state_.StoreQuietly(kIdle);
    if (!thread_.Start(&Serve, this)) return false;
    thread_.Settle(cpus);  // From here, since a call may end before the worker has first run.
    return true;
  }

  void Stop() {
    state_.StoreAndWake(kStopping);
    thread_.Join();
  }

  // On success this worker becomes the head of the caller's list `claimed`.
  bool Offer(pbk_task task, void* closure, int32_t index, Worker*& claimed) {
    if (!state_.Replace(kIdle, kClaimed)) return false;
    task_ = task;
    closure_ = closure;
    index_ = index;
    next_claimed_ = claimed;
    claimed = this;
    state_.StoreAndWake(kOffered);
    return true;
  }

  // Withdraws the offer, or waits for the task. Returns the rest of the caller's list.
  Worker* Dismiss() {
    Worker* rest = next_claimed_;
    if (!state_.Replace(kOffered, kIdle)) {
      state_.WaitWhile(kRunning);
      state_.StoreQuietly(kIdle);
    }
    return rest;
  }

 private:
  enum : uint32_t { kIdle, kClaimed, kOffered, kRunning, kDone, kStopping };

  static void Serve(void* worker) {
    auto& self = *static_cast<Worker*>(worker);
    for (uint32_t state = self.state_.Load(); state != kStopping; state = self.state_.Load()) {
      if (state != kOffered) {
        self.state_.WaitWhile(state);
      } else if (self.state_.Replace(kOffered, kRunning)) {
        self.task_(self.closure_, self.index_);
        self.state_.StoreAndWake(kDone);
      }
    }
  }

  Signal state_;
  pbk_task task_ = nullptr;
  void* closure_ = nullptr;
  int32_t index_ = 0;
  Worker* next_claimed_ = nullptr;
  os::Thread thread_;
};

constinit std::array<Worker, kMaxThreads - 1> workers;
constinit std::atomic<int32_t> started_workers = 0;  // Changes under the process lock.
constinit int64_t shares = 0;                        // Likewise.

// A forked child has none of the threads; it starts its own when it needs them.
[[gnu::constructor]] void ForgetWorkersAfterFork() {
  os::OnFork(nullptr, nullptr, [] { started_workers = 0; });
}

void StartWorkers(int32_t wanted) {
  const os::CpuSet cpus = os::CpusOfProcess();  // It calls the host, so not under our lock.
  const auto lock = LockProcess();
  while (started_workers < wanted && workers[started_workers].Start(cpus)) ++started_workers;
}

}  // namespace

ThreadPoolShare::ThreadPoolShare() {
  const auto lock = LockProcess();
  ++shares;
}

ThreadPoolShare::~ThreadPoolShare() {
  const auto lock = LockProcess();
  if (--shares > 0) return;
  while (started_workers > 0) workers[--started_workers].Stop();
}

void OfferToPool(int32_t count, pbk_task task, void* closure) noexcept {
  if (started_workers < count - 1) StartWorkers(count - 1);
  Worker* claimed = nullptr;
  for (int32_t i = 0, index = 1; i < started_workers && index < count; ++i) {
    if (workers[i].Offer(task, closure, index, claimed)) ++index;
  }
  task(closure, 0);
  while (claimed != nullptr) claimed = claimed->Dismiss();
}

}  // namespace pullback
