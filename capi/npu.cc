#include "capi/guard.h"
#include "core/ascend/cann.h"

using namespace pullback;

pbk_error* pbk_npu_query(int32_t* count, const char** chip, int32_t* cann_version) {
  return Guard("npu_query", [&] {
    const ascend::Cann& cann = ascend::LoadCann();
    if (count != nullptr) *count = cann.devices;
    if (chip != nullptr) *chip = cann.chip_name;
    if (cann_version != nullptr) *cann_version = cann.version;
  });
}

pbk_error* pbk_context_synchronize(pbk_context* context) {
  return Guard("context_synchronize", [&] { Deref(context, "context").stream.Synchronize(); });
}

int64_t pbk_context_npu_calls(const pbk_context* context, int32_t tier) {
  if (context == nullptr || tier < PBK_TIER_DEDICATED || tier > PBK_TIER_ROUND_TRIP) return 0;
  return context->stream.calls(static_cast<pbk_tier>(tier));
}
