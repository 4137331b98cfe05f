//   destination = source
#ifndef PULLBACK_CORE_OPS_COPY_H_
#define PULLBACK_CORE_OPS_COPY_H_

#include "core/ops/call.h"

namespace pullback {

void Copy(Call& call, const DLTensor* source, uint32_t flags, const DLTensor* destination);

}  // namespace pullback

#endif  // PULLBACK_CORE_OPS_COPY_H_
