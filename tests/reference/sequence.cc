#include "tests/reference/sequence.h"

#include <algorithm>

namespace pullback::reference {

Array SwapTimeAndBatch(const Array& sequences) {
  const int64_t outer = sequences.shape[0];
  const int64_t inner = sequences.shape[1];
  const int64_t width = sequences.shape[2];
  Array swapped = Zeros({inner, outer, width});
  for (int64_t i = 0; i < sequences.size(); ++i) {
    const int64_t row = i / width;
    swapped[(row % inner * outer + row / inner) * width + i % width] = sequences[i];
  }
  return swapped;
}

Shape CountAbove(const Shape& sizes, int64_t count) {
  Shape counts(count);
  for (int64_t n = 0; n < count; ++n) {
    counts[n] = std::ranges::count_if(sizes, [n](int64_t size) { return size > n; });
  }
  return counts;
}

Array Pack(const Array& padded, const Shape& batch_sizes) {
  const int64_t width = padded.shape[2];
  Array packed{{0, width}, {}};
  for (int64_t t = 0; t < std::ssize(batch_sizes); ++t) {
    const auto step = padded.values.begin() + t * padded.shape[1] * width;
    packed.values.insert(packed.values.end(), step, step + batch_sizes[t] * width);
    packed.shape[0] += batch_sizes[t];
  }
  return packed;
}

Array Unpack(const Array& packed, const Shape& batch_sizes) {
  const int64_t width = packed.shape[1];
  Array padded = Zeros({std::ssize(batch_sizes), batch_sizes.at(0), width});
  auto step = packed.values.begin();
  for (int64_t t = 0; t < std::ssize(batch_sizes); ++t) {
    std::copy_n(step, batch_sizes[t] * width, padded.values.begin() + t * batch_sizes[0] * width);
    step += batch_sizes[t] * width;
  }
  return padded;
}

Array FillPadding(Array padded, const Shape& lengths, double value) {
  if (lengths.empty()) return padded;
  const int64_t batch = std::ssize(lengths);
  const int64_t steps = padded.shape[padded.shape.size() - 3];
  for (int64_t i = 0; i < padded.size(); ++i) {
    const int64_t row = i / padded.shape.back();
    if (row / batch % steps >= lengths[row % batch]) padded[i] = value;
  }
  return padded;
}

}  // namespace pullback::reference
