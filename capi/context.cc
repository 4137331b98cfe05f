#include "capi/guard.h"
#include "core/ops/options.h"
#include "core/runtime/block.h"

using namespace pullback;

const char* pbk_version() { return PULLBACK_VERSION; }

pbk_error* pbk_context_create(const pbk_context_options* options, pbk_context** out) {
  return Guard("context_create", [&] {
    pbk_context*& result = Deref(out, "out");
    result = new pbk_context(ReadOptions(options, PBK_CONTEXT_OPTIONS_INIT));
  });
}

void pbk_context_destroy(pbk_context* context) { delete context; }

int32_t pbk_context_threads(const pbk_context* context) {
  return context != nullptr ? context->team().size() : 0;
}

const char* pbk_context_isa(const pbk_context* context) {
  return context != nullptr ? IsaName(context->isa()) : "";
}

pbk_error* pbk_context_release_memory(pbk_context* context) {
  return Guard("context_release_memory", [&] {
    Deref(context, "context").arenas().Clear();
    context->stream.ReleaseMemory();
    ReleaseCachedBlocks();
  });
}
