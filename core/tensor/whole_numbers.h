#ifndef PULLBACK_CORE_TENSOR_WHOLE_NUMBERS_H_
#define PULLBACK_CORE_TENSOR_WHOLE_NUMBERS_H_

#include <cstdint>
#include <span>

#include "core/tensor/view.h"

namespace pullback {

// Reads a host tensor of integers, bools or floats in row-major order. Refuses any other dtype,
// and any value that is not a whole number within int64.
void ReadWholeNumbers(const View& view, std::span<int64_t> values);

}  // namespace pullback

#endif  // PULLBACK_CORE_TENSOR_WHOLE_NUMBERS_H_
