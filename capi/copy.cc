#include "core/ops/copy.h"

#include "capi/guard.h"

using namespace pullback;

pbk_error* pbk_copy(pbk_context* context, const DLTensor* source, uint32_t flags,
                    const DLTensor* destination) {
  return Compute("copy", context, Copy, source, flags, destination);
}
