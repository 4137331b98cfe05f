// A tensor of any dtype and layout, with guard bytes round it and in its gaps.
#ifndef PULLBACK_TESTS_SUPPORT_TENSOR_H_
#define PULLBACK_TESTS_SUPPORT_TENSOR_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/dtype.h"
#include "tests/support/layout.h"
#include "tests/support/storage.h"

namespace pullback::test {

// A handle: copies share the memory. A default one is absent, and reaches the library as NULL.
class Tensor {
 public:
  Tensor() = default;
  // Every element starts with all bits set, which is a NaN in each float dtype.
  Tensor(DLDataType dtype, Shape shape, Layout layout, uint8_t guard);

  explicit operator bool() const { return storage_ != nullptr; }
  DLDataType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  const Layout& layout() const { return layout_; }

  // What the tensor holds, after rounding and broadcasting: give these to the reference.
  Array values() const { return Part(0); }
  Array imaginary_values() const;
  // The elements, dense and row-major.
  Bytes bytes() const;

  // Without `imaginary`, a complex tensor gets zeros there.
  void SetValues(const Array& values, const Array& imaginary = {}) const;
  void SetBytes(const Bytes& bytes) const;

  // Another tensor in the same memory, which starts `first` elements after this one.
  Tensor View(Shape shape, Shape strides = {}, int64_t first = 0) const;
  // The same tensor, whose descriptor is edited on its way to the library: for bad arguments.
  Tensor Edited(std::function<void(DLTensor&)> edit) const;
  // The same tensor, which reaches the library in host memory wherever the suite runs.
  Tensor OnHost() const;
  // The same tensor, which claims to be on the NPU in a run on the CPU, and the other way round.
  Tensor OnAnotherDevice() const;
  bool is_on_npu() const;
  // Whether the library gets the twin of its storage.
  bool uses_twin() const { return is_on_npu() || IsFenced(); }

  // Points into this handle. Empty tensors have NULL data, and rank 0 a NULL shape.
  DLTensor Descriptor() const;
  // All the memory, guards included, and where in it each element starts, in row-major order.
  Storage& storage() const { return *storage_; }
  std::vector<int64_t> ElementPositions() const;

 private:
  Shape Strides() const;
  Array Part(int64_t part) const;

  DLDataType dtype_{};
  Shape shape_;
  Layout layout_;
  std::shared_ptr<Storage> storage_;
  bool stays_on_host_ = false;
  int64_t origin_ = 0;  // The byte of the storage at which the first element starts.
  std::function<void(DLTensor&)> edit_;
};

// Holds `values`, rounded to the dtype. Its guards read as NaN. Also for outputs updated in place.
Tensor Input(DLDataType dtype, const Array& values, const Layout& layout = {});
// Full of NaN, so that an element which is never written fails any comparison.
Tensor Output(DLDataType dtype, const Shape& shape, const Layout& layout = {});
// An output of the same layout and elements, in memory of its own. Absent if `tensor` is.
Tensor Clone(const Tensor& tensor);
// A 1-D input of counts or lengths.
Tensor Integers(DLDataType dtype, const std::vector<int64_t>& values);

// Such as "float32 [2, 3] strides [1, 2]".
std::string ToString(const Tensor& tensor);

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_SUPPORT_TENSOR_H_
