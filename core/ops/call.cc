#include "core/ops/call.h"

#include <algorithm>
#include <cstdio>

#include "core/tensor/integers.h"
#include "core/tensor/whole_numbers.h"

namespace pullback {
namespace {

void RequireData(const View& view) {
  Require(view.data != nullptr || view.empty(), view.name, " is ", view.shape,
          " but its data is NULL");
}

bool AreSameTensor(const View& a, const View& b) {
  return a.data == b.data && a.dtype == b.dtype && a.shape == b.shape && a.strides == b.strides;
}

}  // namespace

View Call::Input(const DLTensor* tensor, Name name) {
  View view = Description(tensor, name);
  Record(view, /*written=*/false);
  return view;
}

OptionalView Call::OptionalInput(const DLTensor* tensor, Name name) {
  if (tensor == nullptr) return std::nullopt;
  return Input(tensor, name);
}

View Call::Description(const DLTensor* tensor, Name name) {
  View view = Read(tensor, name);
  JoinDevice(view);
  return view;
}

View Call::Control(const DLTensor* tensor, Name name) {
  View view = Read(tensor, name);
  if (!view.device.is_host()) JoinDevice(view);
  Record(view, /*written=*/false);
  return view;
}

std::span<const int64_t> Call::ReadIntegers(const View& control) {
  RequireData(control);
  if (!control.device.is_host()) Fail(PBK_UNSUPPORTED, "this build has no NPU back end");
  const std::span values(arena().Allocate<int64_t>(control.count()), control.count());
  ReadWholeNumbers(control, values);
  return values;
}

OptionalView Call::Output(const DLTensor* tensor, Name name, const View* replaceable) {
  if (tensor == nullptr) return std::nullopt;
  OptionalView view = Description(tensor, name);
  Require(!MayOverlapItself(*view), name, " overlaps itself: it is ", view->shape, " with strides ",
          view->strides);
  if (replaceable != nullptr && AreSameTensor(*view, *replaceable)) {
    const auto input = std::ranges::find(arguments(), replaceable->name.text, &Argument::name);
    if (input != arguments().end()) *input = room_[--argument_count_];
  }
  Record(*view, /*written=*/true);
  return view;
}

void Call::Describe(pbk_tensor_spec* spec, Name name, DType dtype, const Dims& shape) const {
  if (spec == nullptr) return;
  CheckedMul(CheckedCount(shape, name), dtype.size(), name);
  Describe(spec, name, dtype, shape, RowMajorStrides(shape));
}

void Call::Describe(pbk_tensor_spec* spec, Name name, DType dtype, const Dims& shape,
                    const Dims& strides) const {
  if (spec == nullptr) return;
  Require(shape.size() <= PBK_MAX_RANK, name, " would have rank ", shape.size(),
          ", expected at most ", PBK_MAX_RANK);
  spec->device = device().dl();
  spec->dtype = dtype.dl();
  spec->ndim = shape.size();
  std::ranges::copy(shape, spec->shape);
  std::ranges::copy(strides, spec->strides);
}

View Call::Read(const DLTensor* tensor, Name name) {
  Require(tensor != nullptr, name, " is NULL, expected a tensor");
  return ReadTensor(*tensor, name);
}

void Call::JoinDevice(const View& view) {
  if (!device_) {
    device_ = view.device;
    device_witness_ = view.name;
  }
  Require(view.device == *device_, view.name, " is on ", view.device, ", expected ", *device_,
          ", the device of ", device_witness_);
}

void Call::Record(const View& view, bool written) {
  if (purpose_ == Purpose::kInfer) return;
  RequireData(view);
  if (job_.context().verbose()) {
    logged_arguments_ += Concat(" ", view.name, "=", view.dtype, view.shape);
  }
  // A host tensor beside device tensors is in another address space.
  if (view.data == nullptr || view.device != device()) return;
  if (argument_count_ == room_.size()) {
    const std::span larger = arena().Make<Argument>(2 * std::ssize(room_));
    std::ranges::copy(room_, larger.begin());
    room_ = larger;
  }
  room_[argument_count_++] = {BytesOf(view), view.name.text, view.name.index, written};
}

void Call::RequireNoOverlap() {
  std::ranges::sort(arguments(), {}, [](const Argument& argument) { return argument.bytes.begin; });
  // Of the arguments so far, only the one that ends last needs checking: an output among them
  // overlaps none of the others, so if it reaches the next argument, it is that one.
  const Argument* furthest = nullptr;
  for (const Argument& next : arguments()) {
    if (furthest != nullptr && next.bytes.begin < furthest->bytes.end) {
      const Argument& output = next.written ? next : *furthest;
      const Argument& other = next.written ? *furthest : next;
      Require(!output.written, Name(output.name, output.index), " overlaps ",
              Name(other.name, other.index), ", expected an output with memory of its own");
    }
    if (furthest == nullptr || next.bytes.end > furthest->bytes.end) furthest = &next;
  }
}

void Call::Begin() {
  RequireNoOverlap();
  if (!device().is_host()) Fail(PBK_UNSUPPORTED, "this build has no NPU back end");
  if (job_.context().verbose()) start_ = std::chrono::steady_clock::now();
}

void Call::Log() const {
  const auto elapsed = std::chrono::steady_clock::now() - start_;
  const std::string line =
      Concat("pullback: ", op_, logged_arguments_, " on cpu (", IsaName(job_.isa()), ") in ",
             elapsed / std::chrono::microseconds(1), " us\n");
  std::fputs(line.c_str(), stderr);
}

}  // namespace pullback
