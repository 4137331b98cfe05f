#include "core/cpu/batch_norm/channels.h"

#include <cmath>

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

Channels RoundCentres(Arena& arena, DType dtype, Channels centres) {
  const Channels rest = arena.Make<double>(std::ssize(centres));
  if (dtype == kFloat64) return rest;
  for (size_t c = 0; c < centres.size(); ++c) {
    const double rounded = static_cast<float>(centres[c]);
    if (std::isfinite(rounded)) rest[c] = centres[c] - rounded;
    centres[c] = rounded;
  }
  return rest;
}

}  // namespace pullback::cpu::batch_norm
