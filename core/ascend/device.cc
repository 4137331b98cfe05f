#include "core/ascend/device.h"

#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <utility>

#include "core/problems/npu.h"
#include "core/tensor/integers.h"

namespace pullback::ascend {
namespace {

constexpr int32_t kMaxDevices = 256;

// Each device's default context. Every aclrtSetDevice adds a reference to it, so we make that call
// once, and keep the reference: dropping the last would destroy the host's streams too.
constinit std::array<std::atomic<Handle>, kMaxDevices> default_contexts{};

std::mutex lent_contexts_mutex;
constinit LentContext* lent_contexts = nullptr;

Handle CurrentContext(const Cann& cann) {
  Handle context = nullptr;
  return cann.Affirms(cann.aclrtGetCurrentContext(&context)) ? context : nullptr;
}

void BindDefaultContext(const Cann& cann, int32_t device) {
  PULLBACK_ACL(aclrtSetDevice, device);
  Handle context = nullptr;
  const Status status = cann.aclrtGetCurrentContext(&context);
  if (status != 0 || default_contexts[device].exchange(context) != nullptr) {
    cann.aclrtResetDevice(device);  // This reference is not the one that we keep.
    cann.Check(status, "aclrtGetCurrentContext");
    PULLBACK_ACL(aclrtSetCurrentContext, context);
  }
}

}  // namespace

DeviceBinding::DeviceBinding(int32_t device, Handle context) {
  const Cann& cann = LoadCann();
  if (device >= cann.devices || device >= kMaxDevices) {
    Fail(PBK_DEVICE_UNAVAILABLE, "there is no NPU ", device, ": CANN sees ", cann.devices,
         "; check ASCEND_RT_VISIBLE_DEVICES");
  }
  const Handle current = CurrentContext(cann);
  if (context == nullptr) context = default_contexts[device];
  if (context == nullptr) {
    BindDefaultContext(cann, device);
  } else if (context != current) {
    PULLBACK_ACL(aclrtSetCurrentContext, context);
  }
  if (context != current) previous_ = current;
}

DeviceBinding::~DeviceBinding() {
  if (previous_ != nullptr) LoadCann().aclrtSetCurrentContext(previous_);
}

// CANN does not name a stream's context, but records an event on it from that context alone.
Handle CallersContextOf(int32_t device, Handle stream) {
  const Cann& cann = LoadCann();
  int32_t current_device = 0;
  if (!cann.Affirms(cann.aclrtGetDevice(&current_device)) || current_device != device) {
    return nullptr;
  }
  const Event event = CreateEvent();
  const Status status = cann.aclrtRecordEvent(event.get(), stream);
  if (status != kStreamNotInContext) cann.Check(status, "aclrtRecordEvent");
  return cann.Affirms(status) ? CurrentContext(cann) : nullptr;
}

LentContext::LentContext(int32_t device, Handle handle) : device_(device), handle_(handle) {
  const std::scoped_lock lock(lent_contexts_mutex);
  next_ = std::exchange(lent_contexts, this);
}

LentContext::~LentContext() {
  const std::scoped_lock lock(lent_contexts_mutex);
  LentContext** link = &lent_contexts;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
}

// aclrtSynchronizeDevice waits only for the streams of the current context.
void LentContext::SynchronizeAll(int32_t device) {
  const std::scoped_lock lock(lent_contexts_mutex);
  for (const LentContext* lent = lent_contexts; lent != nullptr; lent = lent->next_) {
    if (lent->device_ != device || lent->handle_ == default_contexts[device]) continue;
    const DeviceBinding binding(device, lent->handle_);
    PULLBACK_ACL(aclrtSynchronizeDevice);
  }
}

void ReleaseWhenIdle(int32_t device, void (*release)(void*), void* object) noexcept {
  std::optional<DeviceBinding> binding;
  // Freeing under running kernels would corrupt others' memory, so one failure gets a second try.
  for (int attempt = 0; attempt < 2; ++attempt) {
    try {
      if (!binding) binding.emplace(device);
      PULLBACK_ACL(aclrtSynchronizeDevice);
      LentContext::SynchronizeAll(device);
      break;
    } catch (const std::exception&) {
      continue;
    }
  }
  release(object);
}

int64_t PaddedSize(int64_t bytes) { return CheckedAdd(bytes, 32 + 63, "an NPU tensor") / 64 * 64; }

DeviceMemory AllocateOnDevice(int64_t bytes) {
  void* data = nullptr;
  PULLBACK_ACL(aclrtMalloc, &data, bytes, kHugePagesFirst);
  return DeviceMemory(static_cast<std::byte*>(data));
}

PinnedMemory AllocatePinned(int64_t bytes) {
  void* data = nullptr;
  PULLBACK_ACL(aclrtMallocHost, &data, bytes);
  return PinnedMemory(static_cast<std::byte*>(data));
}

Event CreateEvent() {
  Handle event = nullptr;
  PULLBACK_ACL(aclrtCreateEventExWithFlag, &event, kEventTracksProgress);
  return Event(event);
}

std::shared_ptr<void> AllocateTensor(int32_t device, int64_t bytes) {
  const DeviceBinding binding(device);
  return {AllocateOnDevice(PaddedSize(bytes)).release(), [device](void* data) {
            ReleaseWhenIdle(device, [](void* idle) { DeviceMemory::deleter_type()(idle); }, data);
          }};
}

}  // namespace pullback::ascend
