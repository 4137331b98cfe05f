#include "core/ops/copy.h"

#include "core/ops/checks.h"
#include "core/problems/copy.h"

namespace pullback {

void Copy(Call& call, const DLTensor* source, uint32_t flags, const DLTensor* destination) {
  RequireFlags(flags);
  call.AllowHostTensors();
  const View from = call.Input(source, "source");
  const OptionalView to = call.Output(destination, "destination");
  if (!to) return;
  RequireShape(*to, from.shape);
  RequireDTypeOf(*to, from);
  call.Run(CopyProblem{from, *to});
}

}  // namespace pullback
