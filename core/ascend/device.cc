#include "core/ascend/device.h"

#include <array>
#include <atomic>
#include <optional>

#include "core/tensor/integers.h"

namespace pullback::ascend {
namespace {

constexpr int32_t kHugePagesFirst = 0;
constexpr int32_t kMaxDevices = 256;

// Each device's default context. Every aclrtSetDevice adds a reference to it, so we make that call
// once, and keep the reference: dropping the last would destroy the host's streams too.
constinit std::array<std::atomic<Handle>, kMaxDevices> default_contexts{};

void MakeCurrent(const Cann& cann, int32_t device) {
  if (Handle known = default_contexts[device]) return PULLBACK_ACL(aclrtSetCurrentContext, known);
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

DeviceBinding::DeviceBinding(int32_t device) {
  const Cann& cann = LoadCann();
  if (device >= cann.devices || device >= kMaxDevices) {
    Fail(PBK_DEVICE_UNAVAILABLE, "there is no NPU ", device, ": CANN sees ", cann.devices,
         "; check ASCEND_RT_VISIBLE_DEVICES");
  }
  if (cann.aclrtGetCurrentContext(&previous_) != 0) {  // The thread has none.
    cann.aclGetRecentErrMsg();
    previous_ = nullptr;
  }
  if (previous_ != nullptr && previous_ == default_contexts[device]) {
    previous_ = nullptr;
  } else {
    MakeCurrent(cann, device);
  }
}

DeviceBinding::~DeviceBinding() {
  if (previous_ != nullptr) LoadCann().aclrtSetCurrentContext(previous_);
}

void ReleaseWhenIdle(int32_t device, void (*release)(void*), void* object) noexcept {
  std::optional<DeviceBinding> binding;
  // Freeing under running kernels would corrupt others' memory, so one failure gets a second try.
  for (int attempt = 0; attempt < 2; ++attempt) {
    try {
      if (!binding) binding.emplace(device);
      PULLBACK_ACL(aclrtSynchronizeDevice);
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

std::shared_ptr<void> AllocateTensor(int32_t device, int64_t bytes) {
  const DeviceBinding binding(device);
  return {AllocateOnDevice(PaddedSize(bytes)).release(), [device](void* data) {
            ReleaseWhenIdle(device, [](void* idle) { DeviceMemory::deleter_type()(idle); }, data);
          }};
}

}  // namespace pullback::ascend
