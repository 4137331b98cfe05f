#include "core/ascend/round_trip.h"

#include "core/tensor/intake.h"

namespace pullback::ascend {
namespace {

// How far below the first element the lowest byte lies, and how many bytes there are from there.
struct Span {
  explicit Span(const View& view) {
    const ByteRange range = BytesOf(view);
    below = reinterpret_cast<uintptr_t>(view.data) - range.begin;
    bytes = range.end - range.begin;
  }
  size_t below;
  size_t bytes;
};

}  // namespace

View Download(Arena& arena, const View& view) {
  View mirror = view;
  mirror.device = {};
  if (view.empty()) return mirror;
  const Span span(view);
  std::byte* host = arena.Allocate<std::byte>(span.bytes);
  PULLBACK_ACL(aclrtMemcpy, host, span.bytes, view.data - span.below, span.bytes,
               MemcpyKind::kDeviceToHost);
  mirror.data = host + span.below;
  return mirror;
}

View RoundTrip::Mirror(Arena& arena, const View& view, bool written) {
  const View mirror = Download(arena, view);
  if (written && !view.empty()) {
    const Span span(view);
    outputs_.push_back({view.data - span.below, mirror.data - span.below, span.bytes});
  }
  return mirror;
}

void RoundTrip::UploadOutputs() const {
  for (const auto& [device, host, bytes] : outputs_) {
    PULLBACK_ACL(aclrtMemcpy, device, bytes, host, bytes, MemcpyKind::kHostToDevice);
  }
}

}  // namespace pullback::ascend
