#include "tests/support/call.h"

#include <algorithm>
#include <boost/test/unit_test.hpp>

#include "tests/cann/control.h"
#include "tests/support/npu.h"

namespace pullback::test {
namespace {

Tensor DropData(const Tensor& tensor) {
  return tensor.Edited([](DLTensor& descriptor) { descriptor.data = nullptr; });
}

}  // namespace

DLTensor* Call::Add(const Tensor& tensor, bool is_output) {
  if (!tensor) return nullptr;
  Argument& argument =
      arguments_.emplace_back(Argument{tensor, is_output, tensor.storage().host()});
  if (tensor.uses_twin()) tensor.storage().Upload();
  argument.descriptor = argument.tensor.Descriptor();
  return &argument.descriptor;
}

const DLTensor* const* Call::Add(const std::vector<Tensor>& tensors, bool is_output) {
  if (tensors.empty()) return nullptr;
  std::vector<const DLTensor*>& list = lists_.emplace_back();
  for (const Tensor& tensor : tensors) list.push_back(Add(tensor, is_output));
  return list.data();
}

const DLTensor* Call::WithoutData(const Tensor& tensor) { return In(DropData(tensor)); }

const DLTensor* const* Call::WithoutData(const std::vector<Tensor>& tensors) {
  std::vector<Tensor> dropped(tensors.size());
  std::ranges::transform(tensors, dropped.begin(), DropData);
  return In(dropped);
}

std::vector<Tensor> Call::DeviceTensors() const {
  std::vector<Tensor> tensors;
  for (const Argument& argument : arguments_) {
    if (argument.tensor.is_on_npu()) tensors.push_back(argument.tensor);
  }
  return tensors;
}

std::vector<Tensor> Call::Outputs() const {
  std::vector<Tensor> tensors;
  for (const Argument& argument : arguments_) {
    if (argument.is_output) tensors.push_back(argument.tensor);
  }
  return tensors;
}

void Call::Finish() const {
  if (OnNpu()) {
    RequireOk(pbk_context_synchronize(context_));
    BOOST_TEST(cann_count(CANN_QUEUED_WORK) == 0);
    ExpectNoViolation();
  }
  for (const Argument& argument : arguments_) {
    if (argument.tensor.uses_twin()) argument.tensor.storage().Download();
  }
}

void Call::ExpectOnlyOutputsWritten() {
  for (const Argument& output : arguments_) {
    if (!output.is_output) continue;
    const Bytes& storage = output.tensor.storage().host();
    const int64_t size = ElementSize(output.tensor.dtype());
    for (Argument& argument : arguments_) {
      if (&argument.tensor.storage().host() != &storage) continue;
      for (const int64_t position : output.tensor.ElementPositions()) {
        std::copy_n(&storage[position], size, &argument.storage_before[position]);
      }
    }
  }
  ExpectNothingWritten();
}

void Call::ExpectNothingWritten() const {
  for (const Argument& argument : arguments_) {
    if (argument.tensor.storage().host() == argument.storage_before) continue;
    BOOST_ERROR("a stray write in or near the " << (argument.is_output ? "output " : "input ")
                                                << ToString(argument.tensor));
  }
}

void RequireOk(pbk_error* error) {
  const Error owner(error, pbk_error_destroy);
  BOOST_REQUIRE_MESSAGE(error == nullptr, "the call failed: " << pbk_error_message(error));
}

}  // namespace pullback::test
