// The forward pass, layer by layer. For each block of steps, one large product brings the inputs
// to the gates; then each step adds the product of h, and applies the activations.
#include <algorithm>
#include <array>
#include <optional>

#include "core/cpu/lstm/cell.h"
#include "core/cpu/lstm/recurrence.h"
#include "core/cpu/lstm/rows.h"
#include "core/cpu/lstm/saved.h"
#include "core/cpu/lstm/weights.h"
#include "core/problems/lstm.h"
#include "core/runtime/float_mode.h"

namespace pullback::cpu {
namespace {

// One multiply-add on one core.
constexpr double kProductNanoseconds = 0.025;

template <class T>
class ForwardPass {
 public:
  ForwardPass(Job& job, const LstmForwardProblem& problem)
      : job_(job),
        problem_(problem),
        lstm_(problem.lstm),
        sizes_(lstm_.sizes),
        kernels_(CellKernels<T>::For(job.isa(), lstm_.x.dtype)),
        schedule_(job.arena(), lstm_),
        mover_(job, schedule_),
        recurrence_(job, sizes_, kDTypeOf<T>, schedule_, Recurrence::Pass::kForward) {
    if (problem.tape) saved_.emplace(Saved<T>::Begin(job, lstm_, schedule_, *problem.tape));
  }

  void Run() {
    // A layer reads one of these and writes the other, unless the tape or y has room.
    std::array<Rows<T>, 2> buffers;
    const auto buffer = [&](int64_t layer) {
      Rows<T>& rows = buffers[layer % 2];
      if (!rows) rows = Allocate(schedule_.rows(), sizes_.features());
      return rows;
    };
    const Rows<T> y = mover_.InPlace(problem_.y);
    Rows<T> input = mover_.Read(lstm_.x);
    for (int64_t layer = 0; layer < sizes_.layers; ++layer) {
      const bool last = layer == sizes_.layers - 1;
      const Rows<T> output = saved_ ? saved_->Output(layer) : last && y ? y : buffer(layer);
      RunLayer(layer, input, output);
      input = output;
      if (last || lstm_.dropout == 0) continue;
      if (saved_) input = buffer(0);
      mover_.ApplyDropout(lstm_, layer, output, input);
    }
    mover_.Scatter(input, problem_.y);
    if (saved_) saved_->Finish(job_, lstm_, *problem_.tape);
  }

 private:
  struct Cell {
    Weights<T> w_ih;
    Weights<T> w_hh;
    Weights<T> w_hr;
    T* bias;
    Rows<T> h;  // By slot, like c and m.
    Rows<T> c;
    Rows<T> m;      // Is h, without a projection.
    Rows<T> gates;  // Of the current block.
    Rows<T> saved_c;
    Rows<T> output;
  };

  Rows<T> Allocate(int64_t rows, int64_t width) const {
    return Rows<T>::Allocate(job_.arena(), rows, width);
  }

  void RunLayer(int64_t layer, Rows<T> input, Rows<T> output) const {
    const Arena::Scope scope(job_.arena());
    const int64_t first_cell = layer * sizes_.directions;
    std::array<Cell, 2> cells;
    for (int64_t direction = 0; direction < sizes_.directions; ++direction) {
      cells[direction] = MakeCell(first_cell + direction);
      cells[direction].output = output.From(0, direction * sizes_.state());
    }

    const int64_t width = sizes_.InputOf(layer);
    const bool stepwise = recurrence_.FavoursStepwiseInput(width);
    for (int64_t round = 0; round < recurrence_.rounds(); ++round) {
      for (int64_t direction = 0; direction < sizes_.directions; ++direction) {
        Cell& cell = cells[direction];
        const Range rows = schedule_.Rows(recurrence_.StepsOf(round, direction));
        if (saved_) cell.gates = saved_->Gates(first_cell + direction).From(rows.begin);
        if (stepwise) continue;
        const Team team =
            job_.team().For(kProductNanoseconds * rows.size() * width * sizes_.gates());
        cell.w_ih.Multiply(team, {0, rows.size()}, input.From(rows.begin), cell.gates, false);
      }
      recurrence_.Run(round, [&](const Step& step) {
        Advance(cells[step.direction], step, stepwise ? input : Rows<T>{});
      });
    }

    for (int64_t direction = 0; direction < sizes_.directions; ++direction) {
      mover_.ScatterState(cells[direction].h, problem_.hy, first_cell + direction);
      mover_.ScatterState(cells[direction].c, problem_.cy, first_cell + direction);
    }
  }

  Cell MakeCell(int64_t index) const {
    const CellParams& params = lstm_.params[index];
    const auto transposed = [&](const OptionalView& weights) {
      if (!weights) return Weights<T>();
      return Weights<T>(job_, weights->shape[1], weights->shape[0],
                        Matrix::Of(*weights).Transposed(), recurrence_.packs_weights(),
                        schedule_.most_block_rows());
    };
    const Rows<T> h = Allocate(sizes_.batch, sizes_.state());
    const Cell cell{
        .w_ih = transposed(params.w_ih),
        .w_hh = transposed(params.w_hh),
        .w_hr = transposed(params.w_hr),
        .bias = SumOfBiases(params),
        .h = h,
        .c = Allocate(sizes_.batch, sizes_.hidden),
        .m = params.w_hr ? Allocate(sizes_.batch, sizes_.hidden) : h,
        .gates = saved_ ? Rows<T>{} : Allocate(schedule_.most_block_rows(), sizes_.gates()),
        .saved_c = saved_ ? saved_->C(index) : Rows<T>{},
        .output = {}};
    mover_.GatherState(problem_.h0, index, cell.h, sizes_.state());
    mover_.GatherState(problem_.c0, index, cell.c, sizes_.hidden);
    if (saved_) {
      std::copy_n(cell.h.data, sizes_.batch * sizes_.state(), saved_->H0(index).data);
      std::copy_n(cell.c.data, sizes_.batch * sizes_.hidden, saved_->C0(index).data);
    }
    return cell;
  }

  T* SumOfBiases(const CellParams& params) const {
    if (!sizes_.bias) return Rows<T>::Zeros(job_.arena(), sizes_.gates()).data;
    const Rows<T> both = Allocate(2, sizes_.gates());
    Convert(job_.isa(), 1, sizes_.gates(), Matrix::Of(*params.b_ih), both.matrix());
    Convert(job_.isa(), 1, sizes_.gates(), Matrix::Of(*params.b_hh), both.From(1).matrix());
    for (int64_t i = 0; i < sizes_.gates(); ++i) both[0][i] += both[1][i];
    return both[0];
  }

  // `input` is absent if the gates hold its product already.
  void Advance(const Cell& cell, const Step& step, Rows<T> input) const {
    const int64_t count = step.slots.size();
    const Rows<T> h = cell.h.From(step.slots.begin);
    const Rows<T> c = cell.c.From(step.slots.begin);
    const Rows<T> m = cell.m.From(step.slots.begin);
    const Rows<T> gates = cell.gates.From(step.block_row);
    const Rows<T> saved_c = cell.saved_c ? cell.saved_c.From(step.row) : c;
    const auto emit = [&](int64_t i) {
      kernels_.emit(sizes_.state(), h[i], cell.output[step.row + i]);
    };

    for (int64_t i = 0; schedule_.has_resets() && i < count; ++i) {
      if (!schedule_.IsReset(step.time, step.slots.begin + i)) continue;
      std::fill_n(h[i], sizes_.state(), 0);
      std::fill_n(c[i], sizes_.hidden, 0);
    }
    if (input) cell.w_ih.Multiply(step.team, step.slots, input.From(step.row), gates, false);
    cell.w_hh.Multiply(step.team, step.slots, h, gates, true);
    step.ForEachSlot([&](int64_t i) {
      kernels_.forward({sizes_.hidden, cell.bias, gates[i], c[i], saved_c[i], m[i]});
      if (sizes_.projection == 0) emit(i);
    });
    if (sizes_.projection == 0) return;
    cell.w_hr.Multiply(step.team, step.slots, m, h, false);
    for (int64_t i = 0; i < count; ++i) emit(i);
  }

  Job& job_;
  const LstmForwardProblem& problem_;
  const Lstm& lstm_;
  const LstmSizes& sizes_;
  const CellKernels<T> kernels_;
  const Schedule schedule_;
  const RowMover<T> mover_;
  const Recurrence recurrence_;
  std::optional<Saved<T>> saved_;
};

}  // namespace
}  // namespace pullback::cpu

namespace pullback {

void RunOnCpu(Job& job, const LstmForwardProblem& problem) {
  const ScopedFloatMode mode(FloatMode::kFlushSubnormals);
  cpu::VisitWide(problem.lstm.x.dtype, [&]<class T>() { cpu::ForwardPass<T>(job, problem).Run(); });
}

}  // namespace pullback
