// Where the process may run: on the CPUs of the calling thread, of the main thread, and of the
// host's OpenMP places. Under OMP_PROC_BIND the main thread is pinned to one place, and only OpenMP
// remembers the others.
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "core/runtime/os/linux_quota.h"
#include "core/runtime/os/os.h"

namespace pullback::os {
namespace {

int64_t Count(const CpuSet& cpus) {
  int64_t count = 0;
  for (const uint64_t word : cpus) count += std::popcount(word);
  return count;
}

void AddThread(pid_t thread, CpuSet& cpus) {
  CpuSet own{};
  sched_getaffinity(thread, sizeof own, reinterpret_cast<cpu_set_t*>(own.data()));
  for (size_t i = 0; i < cpus.size(); ++i) cpus[i] |= own[i];
}

// A function of the host's OpenMP runtime, or nullptr if it has loaded none.
template <class Function>
Function* FindInHost(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

void AddOpenMpPlaces(CpuSet& cpus) {
  const auto binds = FindInHost<int()>("omp_get_proc_bind");
  const auto place_count = FindInHost<int()>("omp_get_num_places");
  const auto place_size = FindInHost<int(int)>("omp_get_place_num_procs");
  const auto read_place = FindInHost<void(int, int*)>("omp_get_place_proc_ids");
  if (!binds || !place_count || !place_size || !read_place || binds() == 0) return;

  std::array<int, 1024> members{};  // The largest kind of place is a socket.
  for (int place = 0; place < place_count(); ++place) {
    const size_t size = place_size(place);
    if (size > members.size()) continue;
    read_place(place, members.data());
    for (const size_t cpu : std::span(members).first(size)) {
      if (cpu / 64 < cpus.size()) cpus[cpu / 64] |= uint64_t{1} << cpu % 64;
    }
  }
}

}  // namespace

CpuSet CpusOfProcess() noexcept {
  CpuSet cpus{};
  AddThread(0, cpus);
  AddThread(getpid(), cpus);
  // Asking may start a runtime that the host has not used yet, so ask only if CPUs are missing.
  if (Count(cpus) < sysconf(_SC_NPROCESSORS_ONLN)) AddOpenMpPlaces(cpus);
  return cpus;
}

int64_t CpuCount() { return std::min(Count(CpusOfProcess()), CpuQuota()); }

void Thread::Settle(const CpuSet& cpus) const {
  const auto thread = std::bit_cast<pthread_t>(handle_);
  pthread_setname_np(thread, "pullback");
  pthread_setaffinity_np(thread, sizeof cpus, reinterpret_cast<const cpu_set_t*>(cpus.data()));
}

}  // namespace pullback::os
