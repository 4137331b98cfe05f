#include "core/runtime/random.h"

#include "core/runtime/os/os.h"
#include "core/tensor/error.h"

namespace pullback {

uint64_t FreshSeed() {
  uint64_t seed = 0;
  if (!os::FillRandomly(std::as_writable_bytes(std::span(&seed, 1)))) {
    Fail(PBK_UNSUPPORTED, "the system gives no random bytes, expected a seed in their place");
  }
  return seed;
}

}  // namespace pullback
