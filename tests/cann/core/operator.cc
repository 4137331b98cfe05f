#include "tests/cann/core/operator.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "tests/cann/core/device.h"

namespace pullback::cann {
namespace {

template <class Kind>
const Kind& Use(Executor& executor, void* handle) {
  const Kind& object = Find<Kind>(handle);
  Require(std::ranges::count(executor.handles, handle) == 0, "one handle fills two slots");
  executor.handles.push_back(handle);
  return object;
}

// Strided tensors go through hidden copies, and all but the simplest kernels need some scratch.
uint64_t WorkspaceSize(const Tensors& tensors) {
  uint64_t size = tensors.size() > 2 ? 500 * tensors.size() : 0;
  for (const Tensor& tensor : tensors) {
    if (!tensor.IsContiguous()) size += tensor.size() * ItemSize(tensor.dtype);
  }
  return size;
}

Range LocateWorkspace(void* workspace, uint64_t size) {
  if (size == 0) return {};
  Require(reinterpret_cast<uintptr_t>(workspace) % kAlignment == 0,
          "the workspace must be 64-byte aligned");
  Range range = LocateOnDevice(workspace, size);
  RequireCurrent(range);
  // A kernel may touch the padding that every block must be given.
  range.room = std::min<size_t>(range.room, (size + 31) / 32 * 32 + 32);
  return range;
}

void Run(const Work& work, const Range& workspace) {
  if (std::exchange(TheLedger().fail_next_kernel, false))
    Decline(kCoreException, "injected failure");
  // Both before and after, to spoil any input or output that shares its memory.
  std::fill_n(workspace.bytes, workspace.room, kPoison);
  work.run();
  std::fill_n(workspace.bytes, workspace.room, kPoison);
}

}  // namespace

void Take(Executor& executor, void* handle, Tensor& tensor) {
  const auto& descriptor = Use<TensorDescriptor>(executor, handle);
  tensor = descriptor.view;
  Require(tensor.dtype != kBFloat16 || Posed().chip != Chip::kFirstGeneration,
          "this chip has no bfloat16");
  if (tensor.size() > 0) tensor.storage = LocateOnDevice(descriptor.data, descriptor.storage_bytes);
  executor.tensors.push_back(tensor);
}

void Take(Executor& executor, void* handle, Tensors& tensors) {
  for (void* member : Use<ListDescriptor>(executor, handle).tensors) {
    Take(executor, member, tensors.emplace_back());
  }
}

void Take(Executor& executor, void* handle, Shape& integers) {
  integers = Use<Shape>(executor, handle);
}

void Take(Executor& executor, void* handle, BoolArray& flags) {
  flags = Use<BoolArray>(executor, handle);
}

void Take(Executor& executor, void* handle, Scalar& scalar) {
  scalar = Use<Scalar>(executor, handle);
}

Status FirstPhase(const char* name, uint64_t* workspace_size, void** handle,
                  const std::function<Work(Executor&)>& plan) {
  return Call(name, OnInjection::kSkip, [&] {
    Require(workspace_size != nullptr && handle != nullptr, "a result is null", kNullArgument);
    CurrentDevice();
    Executor executor{.op = std::string(name, std::string_view(name).rfind("GetWorkspaceSize"))};
    if (!HasKernel(executor.op)) Decline(kKernelNotFound, "the kernel is not installed");
    executor.work = plan(executor);
    *workspace_size = executor.workspace_size = WorkspaceSize(executor.tensors);
    *handle = AddObject(std::move(executor));
  });
}

Status SecondPhase(const char* name, void* workspace, uint64_t workspace_size, void* handle,
                   void* stream) {
  return Call(name, OnInjection::kRun, [&] {
    Executor executor = std::move(Find<Executor>(handle));
    RemoveObject(handle);
    Require(executor.op == name, "the executor is another operator's");
    for (void* argument : executor.handles) FindObject(argument);
    const auto queue = CurrentStream(stream);
    for (const Tensor& tensor : executor.tensors) RequireCurrent(tensor.storage);
    Require(workspace_size >= executor.workspace_size, "the workspace is too small");
    const Range scratch = LocateWorkspace(workspace, workspace_size);
    if (IsInjecting()) return;
    const std::string& note = executor.work.note;
    TheLedger().launches += executor.op + (note.empty() ? "" : " ") + note + "\n";
    queue->Enqueue(name,
                   [executor = std::move(executor), scratch] { Run(executor.work, scratch); });
  });
}

}  // namespace pullback::cann
