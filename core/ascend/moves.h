// The steps that bring tensors into and out of the forms that operators take. Empty tensors are
// fine.
#ifndef PULLBACK_CORE_ASCEND_MOVES_H_
#define PULLBACK_CORE_ASCEND_MOVES_H_

#include "core/ascend/queue.h"

namespace pullback::ascend {

// to = from, for one shape of any rank. They have the same dtype, which may be any, or float ones.
void Copy(Queue& queue, View from, View to);
void Zero(Queue& queue, const View& view);

// total += addend, for one shape of any rank and any two float dtypes, with one rounding.
void Add(Queue& queue, const View& addend, const View& total);

// An input as a row-major tensor of `dtype`: itself, or a copy in scratch.
View Dense(Queue& queue, const View& input, DType dtype);

// Room for an output as a row-major tensor of `dtype`: itself, or scratch. Deliver then copies the
// scratch to it.
View DenseRoom(Queue& queue, const View& output, DType dtype);
void Deliver(Queue& queue, const View& room, const View& output);

}  // namespace pullback::ascend

#endif  // PULLBACK_CORE_ASCEND_MOVES_H_
