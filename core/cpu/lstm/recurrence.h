#ifndef PULLBACK_CORE_CPU_LSTM_RECURRENCE_H_
#define PULLBACK_CORE_CPU_LSTM_RECURRENCE_H_

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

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
  Range next;         // The rows that this thread takes next, counted from `row`.
  const Team& team;

  // Calls visit(part) on the team, for ranges that make up [0, slots.size()).
  template <class Visit>
  void ForEachPart(const Visit& visit) const {
    if (team.size() == 1) return visit(Range{0, slots.size()});
    const int64_t parts = std::min<int64_t>(slots.size(), team.size());
    team.Run(parts,
             [&](int64_t task, int32_t /*member*/) { visit(Part(slots.size(), parts, task)); });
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
      Walk(direction, StepsOf(round, direction), task % slices(), body);
    });
  }

  // Likewise for all steps at once, where nothing has to happen between rounds.
  template <class Body>
  void RunUnbroken(const Body& body) const {
    slice_team_.Run(directions_ * slices(), [&](int64_t task, int32_t /*member*/) {
      Walk(task / slices(), {0, schedule_.steps()}, task % slices(), body);
    });
  }

  // For small weights on many sequences, the backward pass has no rounds. Its slices are groups,
  // each of which sums its own part of the gradients; so they follow from the shape alone.
  int64_t groups() const { return groups_; }  // 0 if the pass runs in rounds.
  const Team& group_team() const { return slice_team_; }
  int64_t MostSlotsOfAGroup() const;

  // Calls body(step) on this thread for all of a group's steps in one direction.
  template <class Body>
  void RunGroup(int64_t group, int64_t direction, const Body& body) const {
    Walk(direction, {0, schedule_.steps()}, group, body);
  }

 private:
  template <class Body>
  void Walk(int64_t direction, Range steps, int64_t slice, const Body& body) const {
    const int64_t first_slot = first_slots_[slice];
    const auto rows_at = [&](int64_t i) {
      const int64_t time = RunsWithTime(direction) ? steps.begin + i : steps.end - 1 - i;
      const int64_t end_slot = std::min(first_slots_[slice + 1], schedule_.Live(time));
      return std::pair(time, Range{schedule_.Row(time, first_slot), schedule_.Row(time, end_slot)});
    };
    for (int64_t i = 0; i < steps.size(); ++i) {
      const auto [time, rows] = rows_at(i);
      if (rows.size() <= 0) continue;
      const Range next =
          i + 1 < steps.size() && step_team_.size() == 1 ? rows_at(i + 1).second : Range{};
      body(Step{
          .direction = direction,
          .time = time,
          .slots = {first_slot, first_slot + rows.size()},
          .row = rows.begin,
          .block_row = rows.begin - schedule_.Row(steps.begin),
          .next = next.size() > 0 ? Range{next.begin - rows.begin, next.end - rows.begin} : Range{},
          .team = step_team_});
    }
  }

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
  int64_t groups_ = 0;
};

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_LSTM_RECURRENCE_H_
