#include "openmp.h"

#include <pullback/pullback.h>

namespace pullback::python {
namespace {

struct Runtime {
  void (*parallel)(void (*body)(void*), void* data, unsigned threads, unsigned flags);
  int (*thread_number)();
  int (*thread_count)();
};

struct Loop {
  const Runtime& runtime;
  int32_t count;
  pbk_task task;
  void* closure;
};

// The team may be smaller than asked for, such as inside another parallel region.
void RunShare(void* data) {
  const auto& [runtime, count, task, closure] = *static_cast<Loop*>(data);
  for (int32_t i = runtime.thread_number(); i < count; i += runtime.thread_count()) {
    task(closure, i);
  }
}

void ParallelFor(void* runtime, int32_t count, pbk_task task, void* closure) {
  Loop loop{*static_cast<Runtime*>(runtime), count, task, closure};
  // GCC's runtime ends the threads that a smaller team leaves out, so always take the usual one.
  constexpr unsigned kUsualTeam = 0;
  loop.runtime.parallel(&RunShare, &loop, kUsualTeam, 0);
}

}  // namespace

PyObject* OpenMpLoop() { return PyLong_FromVoidPtr(reinterpret_cast<void*>(&ParallelFor)); }

}  // namespace pullback::python
