// The sum over all alignments of one target, by the forward-backward algorithm of Graves et al.
//
// At each frame an alignment is in one of 2L + 1 states: at one of the L labels, or at the blank
// before or after one. A row holds the log probability of each state. Rows are double whatever the
// dtype: their values grow with the frames, and float32 would leave a gradient few digits.
#ifndef PULLBACK_CORE_CPU_CTC_LATTICE_H_
#define PULLBACK_CORE_CPU_CTC_LATTICE_H_

#include <cstdint>

#include "core/cpu/gemm/matrix.h"
#include "core/problems/ctc.h"

namespace pullback::cpu {

class CtcLattice {
 public:
  // The doubles of scratch that a lattice needs. For the loss alone it keeps no history.
  static int64_t ScratchSize(const CtcSequence& sequence, bool keeps_history);

  // `log_probs` is [frames, classes].
  CtcLattice(Isa isa, const Matrix& log_probs, const CtcSequence& sequence, int64_t blank,
             bool keeps_history, double* scratch);

  // Returns the log probability of all alignments.
  double Forward();

  // Turns the history into each state's share of `total`, which Forward gave and is finite.
  void Backward(double total);

  // After Backward: the share of the alignments that are at a blank, or at each label, at a frame.
  double BlankShare(int64_t frame) const;
  const double* LabelShares(int64_t frame) const { return Labels(History(frame)); }

 private:
  enum class Direction : uint8_t { kForward, kBackward };

  // A row has the blanks, a gap, and the labels. Blank i comes before label i. Each part is padded
  // to whole vectors, and the gap ends in a label -1 that no alignment comes from.
  static constexpr int64_t kGap = 8;
  static int64_t Width(const CtcSequence& sequence);
  int64_t row_size() const { return 2 * width_ + kGap; }
  double* Labels(double* row) const { return row + width_ + kGap; }
  double* History(int64_t frame) const { return row_ + (frame + 1) * row_size(); }

  void StartAtBlank(int64_t index);
  void Move(Direction direction);
  void Emit(int64_t frame);

  Isa isa_;
  Matrix log_probs_;
  CtcSequence sequence_;
  int64_t blank_;
  bool keeps_history_;
  int64_t width_;
  double* may_skip_;  // 1 for each blank, but 0 between equal labels, which would merge without it.
  double* entries_;   // Scratch for Move.
  double* scores_;    // A row, of scratch for Emit.
  double* carries_;   // A row, of what Emit last rounded away.
  double* row_;       // The current one. The history follows it.
};

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_CTC_LATTICE_H_
