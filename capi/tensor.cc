#include "capi/guard.h"
#include "core/ops/owned_tensor.h"

using namespace pullback;

struct pbk_tensor : OwnedTensor {
  using OwnedTensor::OwnedTensor;
};

namespace {

// Sets *out to what `make` returns, having first made sure that there is somewhere to put it.
template <class Result, class Make>
pbk_error* Produce(const char* op, Result** out, const Make& make) {
  return Guard(op, [&] {
    Result*& result = Deref(out, "out");
    result = make();
  });
}

}  // namespace

pbk_error* pbk_tensor_create(pbk_context* context, const pbk_tensor_spec* spec, pbk_tensor** out) {
  return Produce("tensor_create", out, [&] {
    Deref(context, "context");
    return new pbk_tensor(Deref(spec, "spec"));
  });
}

void pbk_tensor_destroy(pbk_tensor* tensor) { delete tensor; }

const DLTensor* pbk_tensor_view(const pbk_tensor* tensor) {
  return tensor != nullptr ? &tensor->dl() : nullptr;
}

int32_t pbk_tensor_is_read_only(const pbk_tensor* tensor) {
  return tensor != nullptr && tensor->read_only() ? 1 : 0;
}

pbk_error* pbk_tensor_import(DLManagedTensorVersioned* managed, pbk_tensor** out) {
  return Produce("tensor_import", out, [&] { return new pbk_tensor(managed); });
}

pbk_error* pbk_tensor_import_legacy(DLManagedTensor* managed, pbk_tensor** out) {
  return Produce("tensor_import_legacy", out, [&] { return new pbk_tensor(managed); });
}

pbk_error* pbk_tensor_export(const pbk_tensor* tensor, DLManagedTensorVersioned** out) {
  return Produce("tensor_export", out, [&] { return Deref(tensor, "tensor").Export(); });
}

pbk_error* pbk_tensor_export_legacy(const pbk_tensor* tensor, DLManagedTensor** out) {
  return Produce("tensor_export_legacy", out,
                 [&] { return Deref(tensor, "tensor").ExportLegacy(); });
}
