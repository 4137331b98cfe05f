// A tensor as the core sees it: checked, borrowed, with explicit strides.
#ifndef PULLBACK_CORE_TENSOR_VIEW_H_
#define PULLBACK_CORE_TENSOR_VIEW_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "core/tensor/dtype.h"
#include "core/tensor/error.h"
#include "core/tensor/small_vector.h"

namespace pullback {

// Ops may add a few axes of their own to a tensor of the largest rank.
inline constexpr int kMaxAxes = PBK_MAX_RANK + 4;

// Sizes or strides.
using Dims = SmallVector<int64_t, kMaxAxes>;
void Append(std::string& text, const Dims& dims);

// The number of elements of `shape`. Refuses `name` if the sizes other than 0 overflow.
int64_t CheckedCount(const Dims& shape, Name name);
Dims RowMajorStrides(const Dims& shape);

// Host memory of any kind, or one NPU.
struct Device {
  static constexpr int32_t kHost = -1;
  int32_t npu = kHost;

  bool is_host() const { return npu == kHost; }
  // torch_npu and MindSpore know an NPU only as kDLExtDev.
  DLDevice dl() const { return is_host() ? DLDevice{kDLCPU, 0} : DLDevice{kDLExtDev, npu}; }
  bool operator==(const Device&) const = default;
};
void Append(std::string& text, Device device);

struct View {
  std::byte* data = nullptr;  // The element at index 0 of every axis.
  DType dtype;
  Device device;
  Dims shape;
  Dims strides;  // In elements, of any sign. That of an axis of size 1 means nothing.
  Name name;

  static View RowMajor(void* data, DType dtype, const Dims& shape, Device device = {});

  int rank() const { return shape.size(); }
  int64_t count() const {
    int64_t product = 1;
    for (const int64_t size : shape) product *= size;
    return product;
  }
  bool empty() const { return count() == 0; }
  bool IsRowMajor() const;

  // The address `offset` elements from the first.
  std::byte* At(int64_t offset) const { return data + offset * dtype.size(); }

  // This view at one index of an axis, which it then lacks.
  View Select(int axis, int64_t index) const;
};

using OptionalView = std::optional<View>;

}  // namespace pullback

#endif  // PULLBACK_CORE_TENSOR_VIEW_H_
