#ifndef PULLBACK_CORE_OPS_OWNED_TENSOR_H_
#define PULLBACK_CORE_OPS_OWNED_TENSOR_H_

#include <pullback/pullback.h>

#include <memory>

#include "core/tensor/view.h"

namespace pullback {

// What a pbk_tensor holds: a view, and a share in whatever keeps its memory alive.
class OwnedTensor {
 public:
  explicit OwnedTensor(const pbk_tensor_spec& spec);
  // These own `managed` only if they return.
  explicit OwnedTensor(DLManagedTensorVersioned* managed);
  explicit OwnedTensor(DLManagedTensor* managed);
  OwnedTensor(const OwnedTensor& other);

  const DLTensor& dl() const { return dl_; }
  bool read_only() const { return read_only_; }

  DLManagedTensorVersioned* Export() const;
  DLManagedTensor* ExportLegacy() const;

 private:
  template <class Managed>
  void Adopt(Managed* managed);
  template <class Managed>
  Managed* Share() const;
  void Show(const View& view);

  std::shared_ptr<void> memory_;
  View view_;
  DLTensor dl_{};  // Points into view_.
  bool read_only_ = false;
};

}  // namespace pullback

#endif  // PULLBACK_CORE_OPS_OWNED_TENSOR_H_
