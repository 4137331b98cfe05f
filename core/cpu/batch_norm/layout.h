// Brings tensors of any layout into the shape that the kernels take.
#ifndef PULLBACK_CORE_CPU_BATCH_NORM_LAYOUT_H_
#define PULLBACK_CORE_CPU_BATCH_NORM_LAYOUT_H_

#include <array>
#include <functional>
#include <optional>

#include "core/cpu/batch_norm/grid.h"
#include "core/runtime/job.h"
#include "core/tensor/view.h"

namespace pullback::cpu::batch_norm {

// By role, and null for those that a pass lacks. x is not empty.
using Tensors = std::array<const View*, kRoleCount>;

// Nothing unless the kernels can work on all the tensors where they lie.
std::optional<Grid> GridInPlace(const Tensors& tensors);

// Calls visit with tilings that together cover the tensors once, in the memory order of x.
// Usually there is one, over the tensors themselves. A tensor that does not lie that way passes
// through scratch memory, a slab of the batch at a time. What `visit` takes from the arena is
// freed.
void ForEachTiling(Job& job, const Tensors& tensors,
                   const std::function<void(const Tiling&)>& visit);

}  // namespace pullback::cpu::batch_norm

#endif  // PULLBACK_CORE_CPU_BATCH_NORM_LAYOUT_H_
