#include "core/cpu/batch_norm/channels.h"

#include "core/cpu/float_types.h"

namespace pullback::cpu::batch_norm {

Channels ReadChannels(Arena& arena, const View& view) {
  const int64_t count = view.shape[0];
  const int64_t stride = view.strides[0];
  const Channels values(arena.Allocate<double>(count), count);
  VisitFloat(view.dtype, [&]<class Stored>() {
    const auto* from = reinterpret_cast<const Stored*>(view.data);
    for (int64_t c = 0; c < count; ++c)
      values[c] = hwy::ConvertScalarTo<Wide<Stored>>(from[c * stride]);
  });
  return values;
}

void WriteChannels(Channels values, const OptionalView& view) {
  if (!view) return;
  const int64_t stride = view->strides[0];
  VisitFloat(view->dtype, [&]<class Stored>() {
    auto* to = reinterpret_cast<Stored*>(view->data);
    for (int64_t c = 0; c < std::ssize(values); ++c) {
      to[c * stride] = hwy::ConvertScalarTo<Stored>(values[c]);
    }
  });
}

void RoundCentres(DType dtype, Channels centres) {
  if (dtype == kFloat64) return;
  for (double& centre : centres) centre = static_cast<float>(centre);
}

}  // namespace pullback::cpu::batch_norm
