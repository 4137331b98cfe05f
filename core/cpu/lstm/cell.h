// The element-wise part of a step, for one row of the batch.
#ifndef PULLBACK_CORE_CPU_LSTM_CELL_H_
#define PULLBACK_CORE_CPU_LSTM_CELL_H_

#include <cstdint>

#include "core/runtime/isa.h"
#include "core/tensor/dtype.h"

namespace pullback::cpu {

// m = o * tanh(c) is h before its projection.
template <class T>
struct ForwardRow {
  int64_t hidden;
  const T* bias;  // [4H]
  T* gates;       // [4H]: the two products on the way in; i, f, g, o on the way out.
  T* c;           // Moves on by a step.
  T* saved_c;     // Gets a copy; may be c.
  T* m;
};

template <class T>
struct BackwardRow {
  int64_t hidden;
  const T* gates;
  const T* previous_c;
  const T* c;
  const T* tanh_c;  // NULL: computed from c.
  const T* grad_m;
  const T* more_grad_m;  // Adds to grad_m.
  T* grad_c;             // Moves back by a step.
  T* grad_gates;         // [4H], of the gates before their activation.
  T* m;                  // NULL: not wanted.
};

template <class T>
struct CellKernels {
  static CellKernels For(Isa isa, DType stored);

  void (*forward)(const ForwardRow<T>& row);
  void (*backward)(const BackwardRow<T>& row);
  // Rounds h to the stored dtype, and copies it to y.
  void (*emit)(int64_t n, T* h, T* y);
  void (*tanh)(int64_t n, const T* x, T* y);
};

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_LSTM_CELL_H_
