// One number for each channel. Whatever the tensors' dtypes, this arithmetic runs in double.
#ifndef PULLBACK_CORE_CPU_BATCH_NORM_CHANNELS_H_
#define PULLBACK_CORE_CPU_BATCH_NORM_CHANNELS_H_

#include <span>

#include "core/runtime/arena.h"
#include "core/tensor/view.h"

namespace pullback::cpu::batch_norm {

using Channels = std::span<double>;

Channels ReadChannels(Arena& arena, const View& view);

// Does nothing for an absent view.
void WriteChannels(Channels values, const OptionalView& view);

// Rounds `centres` to the arithmetic of `dtype`, which the kernels subtract them in.
void RoundCentres(DType dtype, Channels centres);

}  // namespace pullback::cpu::batch_norm

#endif  // PULLBACK_CORE_CPU_BATCH_NORM_CHANNELS_H_
