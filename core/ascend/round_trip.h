#ifndef PULLBACK_CORE_ASCEND_ROUND_TRIP_H_
#define PULLBACK_CORE_ASCEND_ROUND_TRIP_H_

#include <vector>

#include "core/ascend/stream.h"
#include "core/runtime/arena.h"

namespace pullback::ascend {

// A host view of a copy of all the bytes that `view` spans. The stream must be idle.
View Download(Arena& arena, const View& view);

// Lets the CPU kernels work on NPU tensors, through mirrors of them on the host. Everything that
// was queued runs first, and other calls on the context wait.
class RoundTrip {
 public:
  RoundTrip(Stream& stream, Device device) : turn_(stream, device) { turn_.Synchronize(); }

  // An output is read too, for what it accumulates and for the gaps between its elements.
  View Mirror(Arena& arena, const View& view, bool written);
  void UploadOutputs() const;

 private:
  struct Output {
    std::byte* device;
    const std::byte* host;
    size_t bytes;
  };

  Stream::Turn turn_;
  std::vector<Output> outputs_;
};

}  // namespace pullback::ascend

#endif  // PULLBACK_CORE_ASCEND_ROUND_TRIP_H_
