#include "core/tensor/view.h"

#include "core/tensor/integers.h"

namespace pullback {

void Append(std::string& text, const Dims& dims) {
  text += '[';
  for (int axis = 0; axis < dims.size(); ++axis) text += Concat(axis > 0 ? ", " : "", dims[axis]);
  text += ']';
}

void Append(std::string& text, Device device) {
  text += device.is_host() ? "the host" : Concat("NPU ", device.npu);
}

int64_t CheckedCount(const Dims& shape, Name name) {
  int64_t product = 1;
  bool empty = false;
  for (const int64_t size : shape) {
    if (size == 0) {
      empty = true;
    } else {
      product = CheckedMul(product, size, name);
    }
  }
  return empty ? 0 : product;
}

Dims RowMajorStrides(const Dims& shape) {
  Dims strides = shape;
  int64_t stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

View View::RowMajor(void* data, DType dtype, const Dims& shape, Device device) {
  return {static_cast<std::byte*>(data), dtype, device, shape, RowMajorStrides(shape), {}};
}

bool View::IsRowMajor() const {
  int64_t stride = 1;
  for (int axis = rank() - 1; axis >= 0; --axis) {
    if (shape[axis] > 1 && strides[axis] != stride) return empty();
    stride *= shape[axis];
  }
  return true;
}

View View::Select(int axis, int64_t index) const {
  View slice = *this;
  if (!empty()) slice.data = At(index * strides[axis]);
  slice.shape.erase(axis);
  slice.strides.erase(axis);
  return slice;
}

}  // namespace pullback
