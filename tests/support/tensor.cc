#include "tests/support/tensor.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "tests/support/npu.h"

namespace pullback::test {
namespace {

constexpr int64_t kGuardSize = 4 * kAlignment;  // An unrolled loop's overrun: four whole vectors.
constexpr uint8_t kNanByte = 0xFF;
// Unlike an input's, so that a copy from one guard to the other shows.
constexpr uint8_t kOutputGuard = 0xA5;

}  // namespace

Tensor::Tensor(DLDataType dtype, Shape shape, Layout layout, uint8_t guard)
    : dtype_(dtype), shape_(std::move(shape)), layout_(std::move(layout)) {
  const int64_t size = ElementSize(dtype_);
  const Shape strides = Strides();
  int64_t below = 0;
  int64_t above = 0;
  for (size_t axis = 0; axis < shape_.size() && reference::ElementCount(shape_) > 0; ++axis) {
    const int64_t reach = (shape_[axis] - 1) * strides.at(axis);
    (reach < 0 ? below : above) += std::abs(reach);
  }
  const int64_t front = kGuardSize + layout_.offset * size;
  const int64_t body = (layout_.misalignment + below + 1 + above) * size;
  storage_ = std::make_shared<Storage>(front + kAlignment + body + kGuardSize, guard);
  const auto address = reinterpret_cast<intptr_t>(storage_->host().data()) + front;
  origin_ = front + (-address & (kAlignment - 1)) + (layout_.misalignment + below) * size;
  storage_->SetExtent(origin_ - below * size, origin_ + (above + 1) * size);
  SetBytes(Bytes(reference::ElementCount(shape_) * size, kNanByte));
}

Shape Tensor::Strides() const {
  return layout_.strides.empty() ? RowMajor(shape_).strides : layout_.strides;
}

std::vector<int64_t> Tensor::ElementPositions() const {
  if (reference::ElementCount(shape_) == 0) return {};
  const Shape strides = Strides();
  std::vector<int64_t> positions(reference::ElementCount(shape_), origin_);
  int64_t inner = 1;
  for (size_t axis = shape_.size(); axis-- > 0; inner *= shape_[axis]) {
    for (int64_t i = inner; i < inner * shape_[axis]; ++i) {
      positions[i] = positions[i - inner] + strides[axis] * ElementSize(dtype_);
    }
  }
  return positions;
}

Array Tensor::Part(int64_t part) const {
  const DLDataType dtype = PartDType(dtype_);
  const uint8_t* base = storage_->host().data() + part * ElementSize(dtype);
  const std::vector<int64_t> positions = ElementPositions();
  Array array = reference::Zeros(shape_);
  for (int64_t i = 0; i < array.size(); ++i) array[i] = Decode(dtype, base + positions[i]);
  return array;
}

Array Tensor::imaginary_values() const {
  return IsComplex(dtype_) ? Part(1) : reference::Zeros(shape_);
}

Bytes Tensor::bytes() const {
  const int64_t size = ElementSize(dtype_);
  const std::vector<int64_t> positions = ElementPositions();
  Bytes bytes(positions.size() * size);
  for (size_t i = 0; i < positions.size(); ++i) {
    std::memcpy(&bytes[i * size], &storage_->host()[positions[i]], size);
  }
  return bytes;
}

void Tensor::SetValues(const Array& values, const Array& imaginary) const {
  const DLDataType dtype = PartDType(dtype_);
  const std::vector<int64_t> positions = ElementPositions();
  if (values.values.size() != positions.size()) throw std::length_error("wrong number of values");
  for (int64_t i = 0; i < values.size(); ++i) {
    uint8_t* element = &storage_->host()[positions[i]];
    Encode(dtype, values[i], element);
    if (IsComplex(dtype_)) {
      Encode(dtype, imaginary.values.empty() ? 0 : imaginary[i], element + ElementSize(dtype));
    }
  }
}

void Tensor::SetBytes(const Bytes& bytes) const {
  const int64_t size = ElementSize(dtype_);
  const std::vector<int64_t> positions = ElementPositions();
  if (bytes.size() != positions.size() * size) throw std::length_error("wrong number of bytes");
  for (size_t i = 0; i < positions.size(); ++i) {
    std::memcpy(&storage_->host()[positions[i]], &bytes[i * size], size);
  }
}

Tensor Tensor::View(Shape shape, Shape strides, int64_t first) const {
  Tensor view = *this;
  view.shape_ = std::move(shape);
  view.layout_ = {std::move(strides)};
  view.origin_ += first * ElementSize(dtype_);
  return view;
}

Tensor Tensor::Edited(std::function<void(DLTensor&)> edit) const {
  Tensor edited = *this;
  edited.edit_ = std::move(edit);
  return edited;
}

Tensor Tensor::OnHost() const {
  Tensor same = *this;
  same.stays_on_host_ = true;
  return same;
}

Tensor Tensor::OnAnotherDevice() const {
  return Edited([](DLTensor& tensor) { tensor.device.device_type = OnNpu() ? kDLCPU : kDLExtDev; });
}

bool Tensor::is_on_npu() const { return OnNpu() && !stays_on_host_; }

DLTensor Tensor::Descriptor() const {
  const auto pointer = [](const Shape& sizes) {
    return sizes.empty() ? nullptr : const_cast<int64_t*>(sizes.data());
  };
  DLTensor descriptor{.device = {is_on_npu() ? kDLExtDev : kDLCPU, 0},
                      .ndim = static_cast<int32_t>(shape_.size()),
                      .dtype = dtype_,
                      .shape = pointer(shape_),
                      .strides = pointer(layout_.strides)};
  if (std::ranges::count(shape_, 0) == 0) {
    descriptor.byte_offset = layout_.offset * ElementSize(dtype_);
    descriptor.data = (uses_twin() ? storage_->twin() : storage_->host().data()) + origin_ -
                      descriptor.byte_offset;
  }
  if (edit_) edit_(descriptor);
  return descriptor;
}

Tensor Input(DLDataType dtype, const Array& values, const Layout& layout) {
  Tensor tensor(dtype, values.shape, layout, kNanByte);
  tensor.SetValues(values);
  return tensor;
}

Tensor Output(DLDataType dtype, const Shape& shape, const Layout& layout) {
  return {dtype, shape, layout, kOutputGuard};
}

Tensor Clone(const Tensor& tensor) {
  if (!tensor) return {};
  Tensor clone = Output(tensor.dtype(), tensor.shape(), tensor.layout());
  clone.SetBytes(tensor.bytes());
  return clone;
}

Tensor Integers(DLDataType dtype, const std::vector<int64_t>& values) {
  return Input(dtype, {{std::ssize(values)}, {values.begin(), values.end()}});
}

std::string ToString(const Tensor& tensor) {
  if (!tensor) return "NULL";
  std::string text = ToString(tensor.dtype()) + " " + ToString(tensor.shape());
  if (!tensor.layout().strides.empty()) text += " strides " + ToString(tensor.layout().strides);
  return text;
}

}  // namespace pullback::test
