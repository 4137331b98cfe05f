// The one place that reads a DLTensor.
#ifndef PULLBACK_CORE_TENSOR_INTAKE_H_
#define PULLBACK_CORE_TENSOR_INTAKE_H_

#include <cstdint>

#include "core/tensor/view.h"

namespace pullback {

Device ReadDevice(DLDevice device, Name name);
DType ReadDType(DLDataType dtype, Name name);

// A list of at most PBK_MAX_RANK integers, such as a permutation.
Dims ReadDims(const int64_t* values, int64_t count, Name name);

// Likewise, and none is negative and their product fits int64.
Dims ReadShape(const int64_t* sizes, int64_t rank, Name name);

// Accepts any valid tensor, and NULL data. In the result every byte offset fits int64, and axes
// of size 1, like all those of an empty tensor, have stride 0.
View ReadTensor(const DLTensor& tensor, Name name);

// The addresses from a view's lowest byte to just past its highest. Empty for an empty view.
struct ByteRange {
  uintptr_t begin;
  uintptr_t end;
};
ByteRange BytesOf(const View& view);

// True unless, with axes sorted by |stride|, each clears the extent of those before it.
bool MayOverlapItself(const View& view);

}  // namespace pullback

#endif  // PULLBACK_CORE_TENSOR_INTAKE_H_
