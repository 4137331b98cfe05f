// The element-wise part of a step.
#ifndef PULLBACK_CORE_CPU_LSTM_CELL_H_
#define PULLBACK_CORE_CPU_LSTM_CELL_H_

#include <array>
#include <cstdint>

#include "core/cpu/lstm/rows.h"
#include "core/runtime/isa.h"
#include "core/tensor/dtype.h"

namespace pullback::cpu {

// sigmoid(x) = 1 / (e^-x + 1) and tanh(x) = (e^2x - 1) / (e^2x + 1), for the gates i, f, g, o.
inline constexpr std::array kGateScales{-1, -1, 2, -1};

// Each matrix has `count` rows. m = o * tanh(c) is h before its projection.
template <class T>
struct ForwardRows {
  int64_t count;
  int64_t hidden;
  const T* scaled_bias;  // [4H], times kGateScales.
  Rows<T> gates;         // The two products on the way in; i, f, g, o on the way out.
  Rows<T> c;             // Moves on by a step. Like m, it has no gaps between its rows.
  Rows<T> saved_c;       // Gets a copy; may be c.
  Rows<T> m;
};

template <class T>
struct BackwardRows {
  int64_t count;
  int64_t hidden;
  Rows<T> gates;
  Rows<T> previous_c;
  Rows<T> tanh_c;
  Rows<T> grad_m;
  Rows<T> more_grad_m;  // Adds to grad_m.
  Rows<T> grad_c;       // Moves back by a step.
  Rows<T> grad_gates;   // Of the gates before their activation.
  Rows<T> m;            // Absent if it is not wanted.
};

template <class T>
struct CellKernels {
  static CellKernels For(Isa isa, DType stored);

  void (*forward)(const ForwardRows<T>& rows);
  void (*backward)(const BackwardRows<T>& rows);
  // Rounds h to the stored dtype, and copies it to y.
  void (*emit)(int64_t count, int64_t width, Rows<T> h, Rows<T> y);
  void (*tanh)(int64_t n, const T* x, T* y);
};

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_LSTM_CELL_H_
