#ifndef PULLBACK_CORE_CPU_GEMM_CURSOR_H_
#define PULLBACK_CORE_CPU_GEMM_CURSOR_H_

#include <cstdint>

#include "core/cpu/gemm/gemm.h"

namespace pullback::cpu {

// Steps through the indices of some loops, keeping the offset into each matrix.
class Cursor {
 public:
  Cursor(const Loops& loops, int64_t position) : loops_(loops) {
    for (int i = loops.size() - 1; i >= 0; --i) {
      indices_[i] = 0;
      if (position == 0) continue;
      Move(i, position % loops[i].size);
      position /= loops[i].size;
    }
  }

  // How many indices of the innermost loop are left, counting this one.
  int64_t Left() const {
    const int last = loops_.size() - 1;
    return last < 0 ? 1 : loops_[last].size - indices_[last];
  }

  // At most Left() steps.
  void Advance(int64_t steps = 1) {
    for (int i = loops_.size() - 1; i >= 0; --i, steps = 1) {
      if (indices_[i] + steps < loops_[i].size) return Move(i, steps);
      Move(i, -indices_[i]);
    }
  }

  int64_t a = 0;
  int64_t b = 0;
  int64_t c = 0;

 private:
  void Move(int i, int64_t steps) {
    indices_[i] += steps;
    a += steps * loops_[i].a;
    b += steps * loops_[i].b;
    c += steps * loops_[i].c;
  }

  const Loops& loops_;
  int64_t indices_[kMaxAxes];
};

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_GEMM_CURSOR_H_
