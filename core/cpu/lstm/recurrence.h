#ifndef PULLBACK_CORE_CPU_LSTM_RECURRENCE_H_
#define PULLBACK_CORE_CPU_LSTM_RECURRENCE_H_

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/cpu/lstm/schedule.h"
#include "core/runtime/job.h"

namespace pullback::cpu {

// One step of one cell, for some of its live slots.
struct Step {
  int64_t direction;
  int64_t time;
  Range slots;
  int64_t row;        // That of the first of those slots...
  int64_t block_row;  // ...and its place within the block.
  const Team& team;

  // Calls visit(i) on the team for each i in [0, slots.size()).
  template <class Visit>
  void ForEachSlot(const Visit& visit) const {
    const int64_t parts = std::min<int64_t>(slots.size(), team.size());
    team.Run(parts, [&](int64_t task, int32_t /*member*/) {
      const Range part = Part(slots.size(), parts, task);
      for (int64_t i = part.begin; i < part.end; ++i) visit(i);
    });
  }
};

// Shares out the steps of a layer, which depend on one another. Where it can, each thread takes a
// direction and a slice of the slots through a whole block, and meets no other. Where that would
// leave threads idle, or have each stream large weights for a few rows, they share every step.
class Recurrence {
 public:
  enum class Pass : uint8_t { kForward, kBackward };

  Recurrence(Job& job, const LstmSizes& sizes, DType dtype, const Schedule& schedule, Pass pass);

  // Whether there are enough steps to repay packing the weights.
  bool packs_weights() const { return schedule_.steps() > 3; }

  // Whether a thread should multiply its own inputs of this width as it steps: its products are
  // then tall enough, and the gates never leave its cache.
  bool FavoursStepwiseInput(int64_t width) const;

  // A layer takes one round per block. In each, a direction works on these steps.
  int64_t rounds() const { return schedule_.blocks(); }
  Range StepsOf(int64_t round, int64_t direction) const {
    return schedule_.Block(RunsWithTime(direction) ? round : rounds() - 1 - round);
  }

  // Calls body(step) for every step of the round, in the order of the pass.
  template <class Body>
  void Run(int64_t round, const Body& body) const {
    slice_team_.Run(directions_ * slices(), [&](int64_t task, int32_t /*member*/) {
      const int64_t direction = task / slices();
      const int64_t first_slot = first_slots_[task % slices()];
      const Range steps = StepsOf(round, direction);
      for (int64_t i = 0; i < steps.size(); ++i) {
        const int64_t time = RunsWithTime(direction) ? steps.begin + i : steps.end - 1 - i;
        const Range slots{first_slot,
                          std::min(first_slots_[task % slices() + 1], schedule_.Live(time))};
        if (slots.size() <= 0) continue;
        const int64_t row = schedule_.Row(time, first_slot);
        body(Step{direction, time, slots, row, row - schedule_.Row(steps.begin), step_team_});
      }
    });
  }

 private:
  bool RunsWithTime(int64_t direction) const {
    return (direction == 0) == (pass_ == Pass::kForward);
  }
  int64_t slices() const { return std::ssize(first_slots_) - 1; }
  void CutSlices(Arena& arena, int64_t count);

  const Schedule& schedule_;
  Pass pass_;
  int64_t directions_;
  int64_t gate_bytes_;    // Of the weights on one input.
  int64_t weight_bytes_;  // Of those that every step reads.
  Team slice_team_;       // One of the two teams is the caller alone.
  Team step_team_;
  std::span<int64_t> first_slots_;
};

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_LSTM_RECURRENCE_H_
