#include "core/tensor/memory_order.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace pullback {

Dims MemoryOrder(const View& view) {
  const auto moves = [&](int axis) { return view.shape[axis] > 1 && view.strides[axis] != 0; };
  const auto step = [&](int64_t axis) { return std::abs(view.strides[static_cast<int>(axis)]); };
  Dims order;
  for (int axis = 0; axis < view.rank(); ++axis) {
    order.push_back(axis);
    if (!moves(axis)) continue;
    for (int place = 0; place < axis; ++place) {
      if (moves(place) && step(order[place]) < step(order[axis])) {
        std::swap(order[place], order[axis]);
      }
    }
  }
  return order;
}

Dims DenseStrides(const Dims& shape, const Dims& order) {
  Dims strides = shape;
  int64_t stride = 1;
  for (int place = order.size() - 1; place >= 0; --place) {
    const int axis = static_cast<int>(order[place]);
    strides[axis] = stride;
    stride *= std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

}  // namespace pullback
