#include "tests/reference/repeat_interleave.h"

#include "tests/reference/sums.h"

namespace pullback::reference {

Array RepeatSources(const Repetition& repetition) {
  const auto& [input_shape, repeats, dim] = repetition;
  Array sources{dim ? input_shape : Shape{ElementCount(input_shape)}, {}};
  Shape& shape = sources.shape;
  const auto axis = (dim.value_or(0) < 0 ? shape.end() : shape.begin()) + dim.value_or(0);
  const int64_t outer = ElementCount({shape.begin(), axis});
  const int64_t slices = *axis;
  const int64_t inner = ElementCount({axis + 1, shape.end()});

  Shape copied_slices;
  for (int64_t i = 0; i < slices; ++i) {
    copied_slices.insert(copied_slices.end(), repeats[repeats.size() == 1 ? 0 : i], i);
  }
  *axis = static_cast<int64_t>(copied_slices.size());
  for (int64_t before = 0; before < outer; ++before) {
    for (const int64_t slice : copied_slices) {
      for (int64_t after = 0; after < inner; ++after) {
        sources.values.push_back(static_cast<double>((before * slices + slice) * inner + after));
      }
    }
  }
  return sources;
}

Array RepeatInterleave(const Repetition& repetition, const Array& x) {
  Array out = RepeatSources(repetition);
  for (double& value : out.values) value = x[static_cast<int64_t>(value)];
  return out;
}

Array RepeatInterleaveGrad(const Repetition& repetition, const Array& grad) {
  const Array sources = RepeatSources(repetition);
  Sums sums(repetition.input_shape);
  for (int64_t i = 0; i < grad.size(); ++i) sums.Add(static_cast<int64_t>(sources[i]), grad[i]);
  return sums.totals;
}

}  // namespace pullback::reference
