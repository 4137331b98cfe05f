// The backward pass, from the last layer down. Each step turns the gradients of h and c into those
// of the gates and of the state before. After a block of steps, large products turn the gradients
// of its gates into those of the weights and of the layer's input.
#include "core/cpu/lstm/backward.h"

#include <algorithm>
#include <array>

#include "core/cpu/lstm/cell.h"
#include "core/cpu/lstm/gradient_sum.h"
#include "core/cpu/lstm/recurrence.h"
#include "core/cpu/lstm/weights.h"
#include "core/runtime/float_mode.h"

namespace pullback::cpu {
namespace {

// No layer below this one has a gradient that is wanted.
int64_t LowestLayer(const LstmSizes& sizes, const LstmGradients& gradients) {
  if (gradients.x || gradients.h0 || gradients.c0) return 0;
  const auto first = std::ranges::find_if(gradients.params, [](const CellParams& of) {
    return of.w_ih || of.w_hh || of.b_ih || of.b_hh || of.w_hr;
  });
  return (first - gradients.params.begin()) / sizes.directions;
}

template <class T>
class BackwardPass {
 public:
  BackwardPass(Job& job, const Lstm& lstm, const Schedule& schedule, const Saved<T>& saved,
               Rows<T> tanh_c, const LstmGradients& gradients)
      : job_(job),
        lstm_(lstm),
        sizes_(lstm.sizes),
        schedule_(schedule),
        saved_(saved),
        tanh_c_(tanh_c),
        gradients_(gradients),
        kernels_(CellKernels<T>::For(job.isa(), lstm.x.dtype)),
        mover_(job, schedule),
        recurrence_(job, sizes_, kDTypeOf<T>, schedule, Recurrence::Pass::kBackward),
        zeros_(Rows<T>::Zeros(job.arena(), std::max(sizes_.hidden, sizes_.features()))) {}

  void Run() const {
    const int64_t lowest = LowestLayer(sizes_, gradients_);
    if (lowest == sizes_.layers) return;
    std::array<Rows<T>, 2> buffers;  // For the gradients between layers, in turn.
    Rows<T> grad_output = gradients_.y ? mover_.Read(*gradients_.y) : zeros_;
    for (int64_t layer = sizes_.layers - 1; layer > lowest; --layer) {
      Rows<T>& grad_input = buffers[layer % 2];
      if (!grad_input) grad_input = Allocate(schedule_.rows(), sizes_.features());
      RunLayer(layer, grad_output, grad_input);
      if (lstm_.dropout > 0) mover_.ApplyDropout(lstm_, layer - 1, grad_input, grad_input);
      grad_output = grad_input;
    }
    Rows<T> grad_x = mover_.InPlace(gradients_.x);
    if (gradients_.x && !grad_x) grad_x = Allocate(schedule_.rows(), sizes_.input);
    RunLayer(lowest, grad_output, grad_x);
    mover_.Scatter(grad_x, gradients_.x);
  }

 private:
  struct Cell {
    int64_t index;
    Weights<T> w_hh;
    Weights<T> w_hr;
    Rows<T> grad_output;

    // By slot.
    Rows<T> grad_h;
    Rows<T> grad_c;
    Rows<T> grad_m;  // Is grad_h, without a projection.

    // By row of the current block; the last three only for the gradient that needs them.
    Rows<T> grad_gates;
    Rows<T> previous_h;
    Rows<T> block_grad_h;
    Rows<T> m;

    GradientSum grad_w_ih;
    GradientSum grad_w_hh;
    GradientSum grad_b_ih;
    GradientSum grad_b_hh;
    GradientSum grad_w_hr;
  };

  Rows<T> Allocate(int64_t rows, int64_t width) const {
    return Rows<T>::Allocate(job_.arena(), rows, width);
  }

  // grad_input is absent if it is not wanted.
  void RunLayer(int64_t layer, Rows<T> grad_output, Rows<T> grad_input) const {
    const Arena::Scope scope(job_.arena());
    std::array<Cell, 2> room;
    const std::span cells(room.data(), sizes_.directions);
    for (int64_t direction = 0; Cell& cell : cells) {
      cell = MakeCell(layer * sizes_.directions + direction);
      cell.grad_output = grad_output.From(0, direction++ * sizes_.state());
    }
    const bool needs_input =
        std::ranges::any_of(cells, [](const Cell& cell) { return cell.grad_w_ih.wanted(); });
    const Rows<T> input = needs_input ? InputOf(layer) : zeros_;

    for (int64_t round = 0; round < recurrence_.rounds(); ++round) {
      recurrence_.Run(round, [&](const Step& step) { Retreat(cells[step.direction], step); });
      for (int64_t direction = 0; direction < sizes_.directions; ++direction) {
        Cell& cell = cells[direction];
        const Range rows = schedule_.Rows(recurrence_.StepsOf(round, direction));
        AddToParams(cell, rows.size(), input.From(rows.begin));
        if (!grad_input) continue;
        // The two directions start from opposite ends, and the second to reach a block adds.
        const bool second = sizes_.directions == 2 && 2 * round + direction >= recurrence_.rounds();
        RunGemm(job_, {.m = rows.size(),
                       .n = sizes_.InputOf(layer),
                       .k = sizes_.gates(),
                       .a = cell.grad_gates.matrix(),
                       .b = Matrix::Of(*lstm_.params[cell.index].w_ih),
                       .c = grad_input.From(rows.begin).matrix(),
                       .accumulate = second,
                       .may_round = lstm_.x.dtype == kBFloat16});
      }
    }

    for (const Cell& cell : cells) {
      mover_.ScatterState(cell.grad_h, gradients_.h0, cell.index);
      mover_.ScatterState(cell.grad_c, gradients_.c0, cell.index);
      for (const GradientSum* sum :
           {&cell.grad_w_ih, &cell.grad_w_hh, &cell.grad_b_ih, &cell.grad_b_hh, &cell.grad_w_hr}) {
        sum->Finish();
      }
    }
  }

  Rows<T> InputOf(int64_t layer) const {
    if (layer == 0) return mover_.Read(lstm_.x);
    if (lstm_.dropout == 0) return saved_.Output(layer - 1);
    const Rows<T> dropped = Allocate(schedule_.rows(), sizes_.features());
    mover_.ApplyDropout(lstm_, layer - 1, saved_.Output(layer - 1), dropped);
    return dropped;
  }

  Cell MakeCell(int64_t index) const {
    const CellParams& params = lstm_.params[index];
    const CellParams& wanted = gradients_.params[index];
    const auto packed = [&](const OptionalView& weights) {
      if (!weights) return Weights<T>();
      return Weights<T>(job_, weights->shape[0], weights->shape[1], Matrix::Of(*weights),
                        recurrence_.packs_weights(), schedule_.most_block_rows());
    };
    const auto block_for = [&](const OptionalView& gradient, int64_t width) {
      return gradient ? Allocate(schedule_.most_block_rows(), width) : Rows<T>{};
    };
    const auto sum = [&](const OptionalView& gradient) {
      return GradientSum(job_, gradient, gradients_.accumulate, recurrence_.rounds(),
                         lstm_.x.dtype);
    };
    const Rows<T> grad_h = Allocate(sizes_.batch, sizes_.state());
    const Cell cell{.index = index,
                    .w_hh = packed(params.w_hh),
                    .w_hr = packed(params.w_hr),
                    .grad_output = {},
                    .grad_h = grad_h,
                    .grad_c = Allocate(sizes_.batch, sizes_.hidden),
                    .grad_m = params.w_hr ? Allocate(sizes_.batch, sizes_.hidden) : grad_h,
                    .grad_gates = Allocate(schedule_.most_block_rows(), sizes_.gates()),
                    .previous_h = block_for(wanted.w_hh, sizes_.state()),
                    .block_grad_h = block_for(wanted.w_hr, sizes_.state()),
                    .m = block_for(wanted.w_hr, sizes_.hidden),
                    .grad_w_ih = sum(wanted.w_ih),
                    .grad_w_hh = sum(wanted.w_hh),
                    .grad_b_ih = sum(wanted.b_ih),
                    .grad_b_hh = sum(wanted.b_hh),
                    .grad_w_hr = sum(wanted.w_hr)};
    mover_.GatherState(gradients_.hy, index, cell.grad_h, sizes_.state());
    mover_.GatherState(gradients_.cy, index, cell.grad_c, sizes_.hidden);
    return cell;
  }

  void Retreat(const Cell& cell, const Step& step) const {
    const int64_t count = step.slots.size();
    const Rows<T> grad_h = cell.grad_h.From(step.slots.begin);
    const Rows<T> grad_c = cell.grad_c.From(step.slots.begin);
    const Rows<T> grad_m = cell.grad_m.From(step.slots.begin);
    const Rows<T> grad_gates = cell.grad_gates.From(step.block_row);
    const Rows<T> gates = saved_.Gates(cell.index).From(step.row);
    const Rows<T> c = saved_.C(cell.index);
    const Rows<T> h = saved_.H(cell.index);
    const Rows<T> c0 = saved_.C0(cell.index);
    const Rows<T> h0 = saved_.H0(cell.index);

    Rows<T> more_grad_m = cell.grad_output.From(step.row);
    if (sizes_.projection > 0) {
      for (int64_t i = 0; i < count; ++i) {
        for (int64_t j = 0; j < sizes_.state(); ++j) grad_h[i][j] += more_grad_m[i][j];
        if (cell.m) std::copy_n(grad_h[i], sizes_.state(), cell.block_grad_h[step.block_row + i]);
      }
      cell.w_hr.Multiply(step.team, step.slots, grad_h, grad_m, false);
      more_grad_m = zeros_;
    }

    step.ForEachSlot([&](int64_t i) {
      const int64_t slot = step.slots.begin + i;
      kernels_.backward(
          {.hidden = sizes_.hidden,
           .gates = gates[i],
           .previous_c = StateBefore(step, slot, c, c0),
           .c = c[step.row + i],
           .tanh_c = tanh_c_ ? tanh_c_[cell.index * schedule_.rows() + step.row + i] : nullptr,
           .grad_m = grad_m[i],
           .more_grad_m = more_grad_m[i],
           .grad_c = grad_c[i],
           .grad_gates = grad_gates[i],
           .m = cell.m ? cell.m[step.block_row + i] : nullptr});
      if (!cell.previous_h) return;
      std::copy_n(StateBefore(step, slot, h, h0), sizes_.state(),
                  cell.previous_h[step.block_row + i]);
    });

    const bool first_step = step.time == (step.direction == 0 ? 0 : schedule_.steps() - 1);
    if (!first_step || gradients_.h0) {
      cell.w_hh.Multiply(step.team, step.slots, grad_gates, grad_h, false);
    }
    for (int64_t i = 0; schedule_.has_resets() && i < count; ++i) {
      if (!schedule_.IsReset(step.time, step.slots.begin + i)) continue;
      std::fill_n(grad_h[i], sizes_.state(), 0);
      std::fill_n(grad_c[i], sizes_.hidden, 0);
    }
  }

  // The h or c with which the forward pass began that step.
  const T* StateBefore(const Step& step, int64_t slot, Rows<T> states, Rows<T> initial) const {
    if (schedule_.IsReset(step.time, slot)) return zeros_[0];
    const int64_t before = step.direction == 0 ? step.time - 1 : step.time + 1;
    const bool is_first = before < 0 || before == schedule_.Length(slot);
    return is_first ? initial[slot] : states[schedule_.Row(before, slot)];
  }

  void AddToParams(Cell& cell, int64_t count, Rows<T> input) const {
    const Matrix grad_gates = cell.grad_gates.matrix();
    cell.grad_w_ih.Add(count, grad_gates, input.matrix());
    cell.grad_w_hh.Add(count, grad_gates, cell.previous_h.matrix());
    cell.grad_w_hr.Add(count, cell.block_grad_h.matrix(), cell.m.matrix());
    if (!cell.grad_b_ih.wanted() && !cell.grad_b_hh.wanted()) return;

    // Both biases gain the sum of the rows, which is a row of ones times them.
    const Arena::Scope scope(job_.arena());
    const Matrix sum = Allocate(1, sizes_.gates()).matrix();
    T one = 1;
    const Matrix ones{reinterpret_cast<std::byte*>(&one), kDTypeOf<T>, 0, 0};
    RunGemm(job_, {1, sizes_.gates(), count, ones, grad_gates, sum});
    cell.grad_b_ih.Add(1, ones, sum);
    cell.grad_b_hh.Add(1, ones, sum);
  }

  Job& job_;
  const Lstm& lstm_;
  const LstmSizes& sizes_;
  const Schedule& schedule_;
  const Saved<T>& saved_;
  const Rows<T> tanh_c_;
  const LstmGradients& gradients_;
  const CellKernels<T> kernels_;
  const RowMover<T> mover_;
  const Recurrence recurrence_;
  const Rows<T> zeros_;
};

}  // namespace

template <class T>
void RunBackward(Job& job, const Lstm& lstm, const Schedule& schedule, const Saved<T>& saved,
                 Rows<T> tanh_c, const LstmGradients& gradients) {
  const ScopedFloatMode mode(FloatMode::kFlushSubnormals);
  BackwardPass<T>(job, lstm, schedule, saved, tanh_c, gradients).Run();
}

template void RunBackward(Job&, const Lstm&, const Schedule&, const Saved<float>&, Rows<float>,
                          const LstmGradients&);
template void RunBackward(Job&, const Lstm&, const Schedule&, const Saved<double>&, Rows<double>,
                          const LstmGradients&);

}  // namespace pullback::cpu

namespace pullback {

void RunOnCpu(Job& job, const LstmBackwardProblem& problem) {
  const Lstm& lstm = problem.lstm;
  const cpu::Schedule schedule(job.arena(), lstm);
  cpu::VisitWide(lstm.x.dtype, [&]<class T>() {
    const auto saved = cpu::Saved<T>::Open(job, lstm, schedule, problem.tape);
    cpu::RunBackward<T>(job, lstm, schedule, saved, {}, problem.gradients);
  });
}

}  // namespace pullback
