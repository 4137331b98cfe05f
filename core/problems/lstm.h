// T steps, batch B, input size I, hidden size H, L layers, D directions; P is the projection's
// size, or H without one. A cell is one direction of one layer, and at each step it computes
//
//   i, f, g, o = sigmoid, sigmoid, tanh, sigmoid of (w_ih x + b_ih + w_hh h + b_hh)
//   c' = f * c + i * g
//   h' = w_hr (o * tanh(c'))
//
// A sequence tensor (x, y and their gradients) is [T, B, features] here even if the caller's is
// batch-first, or [rows, features] if it is packed.
#ifndef PULLBACK_CORE_PROBLEMS_LSTM_H_
#define PULLBACK_CORE_PROBLEMS_LSTM_H_

#include <array>
#include <cstdint>
#include <span>

#include "core/problems/back_ends.h"
#include "core/tensor/view.h"

namespace pullback {

struct LstmSizes {
  int64_t steps = 0;
  int64_t batch = 0;
  int64_t rows = 0;  // T * B, unless x is packed.
  int64_t input = 0;
  int64_t hidden = 0;
  int64_t projection = 0;  // 0: none.
  int64_t layers = 1;
  int64_t directions = 1;
  bool bias = false;

  int64_t cells() const { return layers * directions; }
  int64_t gates() const { return 4 * hidden; }
  int64_t state() const { return projection > 0 ? projection : hidden; }
  int64_t features() const { return directions * state(); }
  int64_t InputOf(int64_t layer) const { return layer == 0 ? input : features(); }
};

// The parameters of one cell, or their gradients.
struct CellParams {
  OptionalView w_ih;  // [4H, I or D*P]
  OptionalView w_hh;  // [4H, P]
  OptionalView b_ih;  // [4H]
  OptionalView b_hh;  // [4H]
  OptionalView w_hr;  // [P, H]
};

// What the forward and the backward passes have in common. Lists are in host memory.
struct Lstm {
  LstmSizes sizes;
  View x;                              // Its dtype is that of every other tensor.
  std::span<const CellParams> params;  // By layer, then by direction.

  std::span<const int64_t> batch_sizes;  // [T] if x is packed.
  std::span<const int64_t> lengths;      // [B], or empty.
  std::span<const int64_t> resets;       // [T, B], or empty.

  double dropout = 0;  // 0 unless it applies.
  uint64_t seed = 0;

  uint64_t fingerprint = 0;  // A hash of all but the float tensors' values, to recognise a tape.
};

// A tape takes fixed + per_row * rows + per_sequence * B bytes.
struct TapeSize {
  int64_t fixed;
  int64_t per_row;
  int64_t per_sequence;
};
TapeSize CpuTapeSize(const LstmSizes& sizes, DType dtype);
TapeSize NpuTapeSize(const LstmSizes& sizes, DType dtype);  // No less, for a round trip.

// hy may be h0, and cy may be c0.
struct LstmForwardProblem {
  const Lstm& lstm;
  OptionalView h0;
  OptionalView c0;
  OptionalView y;
  OptionalView hy;
  OptionalView cy;
  OptionalView tape;
};

// The gradients that come into a backward pass, and those that it is to compute.
struct LstmGradients {
  OptionalView y;
  OptionalView hy;
  OptionalView cy;

  OptionalView x;
  OptionalView h0;
  OptionalView c0;
  std::span<const CellParams> params;  // For 16-bit inputs, each may be float32.
  bool accumulate = false;             // Into params.
};

// The tape has the right size. Whether it has the right fingerprint is for the back end to see.
struct LstmBackwardProblem {
  const Lstm& lstm;
  View tape;
  const LstmGradients& gradients;
};

// torch_npu's saved tensors, each [L*D, T, B, H]. Its j is our g.
enum SavedTensor : uint8_t { kSavedI, kSavedJ, kSavedF, kSavedO, kSavedH, kSavedC, kSavedTanhC };
using SavedTensors = std::array<OptionalView, PBK_LSTM_SAVED_COUNT>;

// Here x and params have no data.
struct LstmGatesProblem {
  const Lstm& lstm;
  View tape;
  SavedTensors saved;
};

struct LstmBackwardFromGatesProblem {
  const Lstm& lstm;
  OptionalView h0;
  OptionalView c0;
  SavedTensors saved;  // All present.
  const LstmGradients& gradients;
};

// Fills each of `params` uniformly within `bound` of zero.
struct LstmInitProblem {
  std::span<const OptionalView> params;
  double bound;
  uint64_t seed;
};

void RunOnCpu(Job& job, const LstmForwardProblem& problem);
void RunOnCpu(Job& job, const LstmBackwardProblem& problem);
void RunOnCpu(Job& job, const LstmGatesProblem& problem);
void RunOnCpu(Job& job, const LstmBackwardFromGatesProblem& problem);
void RunOnCpu(Job& job, const LstmInitProblem& problem);

void RunOnNpu(ascend::Queue& queue, const LstmForwardProblem& problem);
void RunOnNpu(ascend::Queue& queue, const LstmBackwardProblem& problem);
void RunOnNpu(ascend::Queue& queue, const LstmGatesProblem& problem);
void RunOnNpu(ascend::Queue& queue, const LstmBackwardFromGatesProblem& problem);
void RunOnNpu(ascend::Queue& queue, const LstmInitProblem& problem);

}  // namespace pullback

#endif  // PULLBACK_CORE_PROBLEMS_LSTM_H_
