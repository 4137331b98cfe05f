// A permutation and a reshape, one element at a time. No axis or size is negative.
#ifndef PULLBACK_TESTS_REFERENCE_CONFUSION_TRANSPOSE_H_
#define PULLBACK_TESTS_REFERENCE_CONFUSION_TRANSPOSE_H_

#include "tests/reference/array.h"

namespace pullback::reference {

Array ConfusionTranspose(const Array& x, const Shape& perm, const Shape& shape,
                         bool transpose_first);

Array ConfusionTransposeBackward(const Array& grad, const Shape& perm, const Shape& input_shape,
                                 bool transpose_first);

}  // namespace pullback::reference

#endif  // PULLBACK_TESTS_REFERENCE_CONFUSION_TRANSPOSE_H_
