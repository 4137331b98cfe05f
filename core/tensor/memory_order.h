#ifndef PULLBACK_CORE_TENSOR_MEMORY_ORDER_H_
#define PULLBACK_CORE_TENSOR_MEMORY_ORDER_H_

#include "core/tensor/view.h"

namespace pullback {

// A view's axes from the slowest to the fastest: 0, 2, 3, 1 for channels-last. An axis of size 1
// or stride 0 says nothing about the order, and keeps its place.
Dims MemoryOrder(const View& view);

// The strides that lay `shape` out in that order, with no gaps.
Dims DenseStrides(const Dims& shape, const Dims& order);

}  // namespace pullback

#endif  // PULLBACK_CORE_TENSOR_MEMORY_ORDER_H_
