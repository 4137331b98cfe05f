// Allocation, copies and fills. Those without a stream act at once, and wait for nothing.
#include <cstring>

#include "tests/cann/core/device.h"
#include "tests/cann/core/export.h"

namespace pullback::cann {
namespace {

void Malloc(void** memory, size_t size, int32_t policy) {
  Require(policy >= 0 && policy <= 2, "unknown policy", kInvalidParameter);
  *memory = Allocate(CurrentDevice(), size, Owner::kLibrary);
  Count(CANN_MALLOCS);
}

void MallocHost(void** memory, size_t size) {
  CurrentDevice();
  *memory = Allocate(kHost, size, Owner::kLibrary);
  Count(CANN_MALLOCS);
}

template <bool kIsHost>
void Release(void* memory) {
  CurrentDevice();
  Free(memory, kIsHost, Owner::kLibrary);
}

Range Operand(const void* address, size_t limit, size_t count) {
  Require(count > 0, "the count must not be 0", kInvalidParameter);
  Require(count <= limit, "the count exceeds the destination's size", kInvalidParameter);
  Range range = Locate(address, count);
  RequireCurrent(range);
  return range;
}

struct Transfer {
  Range to;
  Range from;
  size_t count;

  CopyKind kind() const {
    if (from.device == kHost) return to.device == kHost ? kHostToHost : kHostToDevice;
    return to.device == kHost ? kDeviceToHost : kDeviceToDevice;
  }
  void operator()() const { std::memcpy(to.bytes, from.bytes, count); }
};

Transfer PlanTransfer(void* to, size_t limit, const void* from, size_t count, CopyKind kind) {
  Transfer transfer{Operand(to, limit, count), Operand(from, count, count), count};
  Require(kind == kInferred || kind == transfer.kind(), "the kind does not match the addresses",
          kInvalidParameter);
  Require(transfer.to.bytes + count <= transfer.from.bytes ||
              transfer.from.bytes + count <= transfer.to.bytes,
          "the ranges overlap", kInvalidParameter);
  if (transfer.kind() == kDeviceToHost) Count(CANN_BYTES_TO_HOST, count);
  return transfer;
}

void Memcpy(void* to, size_t limit, const void* from, size_t count, CopyKind kind) {
  PlanTransfer(to, limit, from, count, kind)();
}

void MemcpyAsync(void* to, size_t limit, const void* from, size_t count, CopyKind kind,
                 void* handle) {
  const auto stream = CurrentStream(handle);
  const Transfer transfer = PlanTransfer(to, limit, from, count, kind);
  Require(transfer.kind() != kHostToHost, "a stream cannot copy within the host",
          kInvalidParameter);
  stream->Enqueue("aclrtMemcpyAsync", transfer);
  if (transfer.to.allocation && transfer.from.allocation) return;
  Count(CANN_SYNCHRONISATIONS);
  stream->Drain();
  stream->ReportFault();
}

auto PlanFill(void* memory, size_t limit, int32_t value, size_t count) {
  const Range range = Operand(memory, limit, count);
  Require(range.allocation != nullptr, "the memory is not CANN's", kInvalidParameter);
  return [=] { std::memset(range.bytes, value, count); };
}

void Memset(void* memory, size_t limit, int32_t value, size_t count) {
  PlanFill(memory, limit, value, count)();
}

void MemsetAsync(void* memory, size_t limit, int32_t value, size_t count, void* stream) {
  CurrentStream(stream)->Enqueue("aclrtMemsetAsync", PlanFill(memory, limit, value, count));
}

}  // namespace

CANN_EXPORT(aclrtMalloc, Malloc);
CANN_EXPORT(aclrtMallocHost, MallocHost);
CANN_EXPORT_CLEANUP(aclrtFree, Release<false>);
CANN_EXPORT_CLEANUP(aclrtFreeHost, Release<true>);
CANN_EXPORT(aclrtMemcpy, Memcpy);
CANN_EXPORT(aclrtMemcpyAsync, MemcpyAsync);
CANN_EXPORT(aclrtMemset, Memset);
CANN_EXPORT(aclrtMemsetAsync, MemsetAsync);

}  // namespace pullback::cann
