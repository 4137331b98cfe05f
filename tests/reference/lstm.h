// The LSTM, one row and one step at a time. T steps, batch B, input size I, hidden size H, L
// layers, D directions; P is the projection's size, or H without one.
//
//   i, f, j, o = sigmoid, sigmoid, tanh, sigmoid of (w_ih x + b_ih + w_hh h + b_hh)
//   c' = f * c + i * j
//   h' = w_hr (o * tanh(c'))
#ifndef PULLBACK_TESTS_REFERENCE_LSTM_H_
#define PULLBACK_TESTS_REFERENCE_LSTM_H_

#include <array>
#include <cstdint>
#include <vector>

#include "tests/reference/array.h"

namespace pullback::reference {

// Sequences are padded and time-major; sequence.h converts the other forms.
struct Lstm {
  Array x;                    // [T, B, I]
  Array h0;                   // [L*D, B, P]
  Array c0;                   // [L*D, B, H]
  std::vector<Array> params;  // As in nn.LSTM.
  int64_t layers = 1;
  int64_t directions = 1;
  double dropout = 0;
  uint64_t seed = 0;
  Shape lengths;  // [B], or empty if every row has T steps.
  Array resets;   // [T, B], or empty.
};

// Each is [L*D, T, B, H], or P wide for h. At dead steps h and c repeat, and the others are 0.
enum Saved : uint8_t { kI, kJ, kF, kO, kH, kC, kTanhC, kSavedCount };
using LstmSaved = std::array<Array, kSavedCount>;

struct LstmOutputs {
  Array y;   // [T, B, D*P]
  Array hy;  // Like h0.
  Array cy;  // Like c0.
};

struct LstmGradients {
  Array x;
  Array h0;
  Array c0;
  std::vector<Array> params;
};

LstmOutputs LstmForward(const Lstm& lstm, LstmSaved& saved);
// Reads no dead step of x, `saved` or grad.y.
LstmGradients LstmBackward(const Lstm& lstm, const LstmSaved& saved, const LstmOutputs& grad);

// What dropout multiplies one output of `layer` by: 0, or 1 / (1 - dropout).
double DropoutFactor(const Lstm& lstm, int64_t layer, int64_t t, int64_t b, int64_t unit);

}  // namespace pullback::reference

#endif  // PULLBACK_TESTS_REFERENCE_LSTM_H_
