// Other views of the same elements. Nothing here touches data.
#ifndef PULLBACK_CORE_TENSOR_REARRANGE_H_
#define PULLBACK_CORE_TENSOR_REARRANGE_H_

#include "core/tensor/view.h"

namespace pullback {

// Item i of the result is dims[order[i]].
Dims Permuted(const Dims& dims, const Dims& order);
View Permuted(View view, const Dims& order);
Dims InversePermutation(const Dims& order);

// Gives two views of as many elements, at least one, the same shape, and keeps the row-major order
// of each. Where their strides allow no such shape, it returns false and changes neither.
bool ReshapeAlike(View& a, View& b);

// Reduces two views of one shape, which is not empty, to the fewest axes that pair the same
// elements. The destination's strides become positive and descending, and no axis has size 1.
void SimplifyPair(View& source, View& destination);

}  // namespace pullback

#endif  // PULLBACK_CORE_TENSOR_REARRANGE_H_
