#include "core/cpu/batch_norm/layout.h"

#include <algorithm>
#include <optional>

#include "core/problems/batch_norm.h"
#include "core/problems/copy.h"
#include "core/tensor/memory_order.h"

namespace pullback::cpu::batch_norm {
namespace {

// Enough for 64 tasks, and little enough to be in the last cache still when it is read back.
constexpr int64_t kSlabElements = 1 << 20;

// The axes that are slower than the channels make the rows of a grid, and the faster ones its run.
struct Axes {
  explicit Axes(const View& x) : order(MemoryOrder(x)) {
    const int64_t* channel = std::ranges::find(order, kChannelAxis);
    rows = {order.begin(), channel};
    run = {channel + 1, order.end()};
  }
  Axes(const Axes&) = delete;

  Dims order;
  std::span<const int64_t> rows;
  std::span<const int64_t> run;
};

struct MergedAxis {
  int64_t size = 1;
  int64_t stride = 1;
  bool is_regular = true;  // Whether one stride steps through all of it.
};

MergedAxis Merge(const View& view, std::span<const int64_t> axes) {
  MergedAxis merged;
  for (const int64_t index : axes) {
    const int64_t size = view.shape[static_cast<int>(index)];
    const int64_t stride = view.strides[static_cast<int>(index)];
    if (size == 1) continue;
    // Unlike stride * size, the extent stride * (size - 1) is known to fit int64.
    if (merged.size > 1 && merged.stride - stride != stride * (size - 1)) merged.is_regular = false;
    merged.size *= size;
    merged.stride = stride;
  }
  return merged;
}

// Nothing unless the kernels can work on the view where it lies.
std::optional<Operand> AsOperand(const View& view, const Axes& axes) {
  const MergedAxis rows = Merge(view, axes.rows);
  const MergedAxis run = Merge(view, axes.run);
  const int64_t channel_stride = view.strides[kChannelAxis];
  const bool row_is_contiguous = view.shape[kChannelAxis] == 1 || channel_stride == run.size;
  if (!rows.is_regular || !run.is_regular || run.stride != 1) return std::nullopt;
  if (run.size < kMinRun && !row_is_contiguous) return std::nullopt;
  return Operand{view.data, rows.stride, channel_stride};
}

// Nothing unless that holds for all of them.
std::optional<Grid> AsGrid(const Tensors& tensors, const Axes& axes) {
  const View& x = *tensors[kX];
  Grid grid{Merge(x, axes.rows).size, x.shape[kChannelAxis], Merge(x, axes.run).size, {}};
  for (int role = 0; role < kRoleCount; ++role) {
    if (tensors[role] == nullptr) continue;
    const std::optional<Operand> operand = AsOperand(*tensors[role], axes);
    if (!operand) return std::nullopt;
    grid.operands[role] = *operand;
  }
  return grid;
}

// Shortens the slowest axes until the batch is a slab. The channels stay whole.
Dims SlabShape(const View& x, const Axes& axes) {
  Dims shape = x.shape;
  int64_t count = x.count();
  for (const int64_t axis : axes.order) {
    if (axis == kChannelAxis) continue;
    int64_t& size = shape[static_cast<int>(axis)];
    const int64_t slice = count / size;
    size = std::clamp<int64_t>(kSlabElements / slice, 1, size);
    count = slice * size;
  }
  return shape;
}

// Moves `corner` to the next slab, or returns false after the last.
bool Advance(Dims& corner, const Dims& slab_shape, const Dims& shape) {
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (slab_shape[axis] < shape[axis] - corner[axis]) {
      corner[axis] += slab_shape[axis];
      return true;
    }
    corner[axis] = 0;
  }
  return false;
}

View Slab(View view, const Dims& corner, const Dims& slab_shape) {
  for (int axis = 0; axis < view.rank(); ++axis) {
    view.data = view.At(corner[axis] * view.strides[axis]);
    view.shape[axis] = std::min(slab_shape[axis], view.shape[axis] - corner[axis]);
    if (view.shape[axis] == 1) view.strides[axis] = 0;
  }
  return view;
}

// One tensor's way to the kernels, slab by slab.
class Stage {
 public:
  // The slab itself if the kernels can work on it, or else room for it.
  const View* Open(Job& job, const View& slab, const Axes& axes, Role role) {
    slab_ = slab;
    is_staged_ = !AsOperand(slab, axes);
    if (!is_staged_) return &slab_;
    // A broadcast tensor, such as the gradient of a sum, offers the same slab again and again.
    if (slab.data == copied_from_ && slab.shape == room_.shape) return &room_;
    if (room_.data == nullptr) {  // No later slab is larger.
      room_.data = job.arena().Allocate<std::byte>(slab.count(), slab.dtype.size());
    }
    room_.dtype = slab.dtype;
    room_.shape = slab.shape;
    room_.strides = DenseStrides(slab.shape, axes.order);
    copied_from_ = slab.data;
    if (role != kOut) RunOnCpu(job, CopyProblem{slab, room_});
    return &room_;
  }

  void WriteBack(Job& job) const {
    if (is_staged_) RunOnCpu(job, CopyProblem{room_, slab_});
  }

 private:
  View slab_;
  View room_;
  const std::byte* copied_from_ = nullptr;
  bool is_staged_ = false;
};

}  // namespace

std::optional<Grid> GridInPlace(const Tensors& tensors) {
  return AsGrid(tensors, Axes(*tensors[kX]));
}

void ForEachTiling(Job& job, const Tensors& tensors,
                   const std::function<void(const Tiling&)>& visit) {
  const View& x = *tensors[kX];
  const Axes axes(x);
  const auto visit_grid = [&](const Grid& grid) {
    const Arena::Scope scope(job.arena());
    visit(Tiling(grid, x.dtype));
  };
  if (const std::optional<Grid> grid = AsGrid(tensors, axes)) return visit_grid(*grid);

  const Arena::Scope scope(job.arena());
  const std::span stages = job.arena().Make<Stage>(kRoleCount);
  const Dims slab_shape = SlabShape(x, axes);
  Dims corner;
  corner.resize(x.rank(), 0);
  do {
    Tensors slabs{};
    for (const Role role : {kX, kGrad, kOut}) {
      if (tensors[role] == nullptr) continue;
      slabs[role] = stages[role].Open(job, Slab(*tensors[role], corner, slab_shape), axes, role);
    }
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the stages have made it a grid
    visit_grid(AsGrid(slabs, axes).value());
    stages[kOut].WriteBack(job);
  } while (Advance(corner, slab_shape, x.shape));
}

}  // namespace pullback::cpu::batch_norm
