// The ways in which a tensor can lie in memory.
#ifndef PULLBACK_TESTS_SUPPORT_LAYOUT_H_
#define PULLBACK_TESTS_SUPPORT_LAYOUT_H_

#include <cstdint>
#include <functional>
#include <string>

#include "tests/reference/array.h"

namespace pullback::test {

using reference::Array;
using reference::Shape;

// Everything counts elements. The default is row-major with NULL strides, aligned to 64 bytes.
struct Layout {
  Shape strides;
  int64_t offset = 0;        // Passed as byte_offset.
  int64_t misalignment = 0;  // How far past a 64-byte boundary the lowest element lies.
};

// `order` lists the axes from the slowest to the fastest: {0, 2, 3, 1} is channels-last. The
// fastest has stride `step`, and each other axis leaves `padding` elements after the one inside it.
Layout Permuted(const Shape& shape, const Shape& order, int64_t step = 1, int64_t padding = 0);
// With explicit strides.
Layout RowMajor(const Shape& shape);
// Row-major, but for the last two axes, which trade places.
Layout Transposed(const Shape& shape);
// Row-major with gaps on every axis, so that no stride is 1 and no two axes merge.
Layout Gapped(const Shape& shape);
// Row-major with every stride negated.
Layout Reversed(const Shape& shape);
// Stride 0 on one axis. For inputs only.
Layout Broadcast(const Shape& shape, int axis);

// Chooses the layout of a tensor whose shape is not known yet.
using LayoutRule = std::function<Layout(const Shape&)>;
inline Layout NullStrides(const Shape& /*shape*/) { return {}; }

std::string ToString(const Shape& shape);

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_SUPPORT_LAYOUT_H_
