#include "core/ascend/cann.h"

#include <array>
#include <initializer_list>
#include <string_view>

#include "core/runtime/os/os.h"
#include "core/tensor/error.h"

namespace pullback::ascend {
namespace {

constexpr std::string_view kHowToSetUp =
    "; on Linux, install Ascend's driver and the CANN toolkit with its operator packages, and "
    "source CANN's set_env.sh before starting the program";

// The first of them that loads.
void* Open(std::initializer_list<const char*> names) {
  std::string reasons;
  for (const char* name : names) {
    if (void* library = os::OpenLibrary(name)) return library;
    reasons += Concat(reasons.empty() ? "" : "; ", os::LibraryFailure());
  }
  Fail(PBK_DEVICE_UNAVAILABLE, "an NPU needs CANN, which did not load (", reasons, ")",
       kHowToSetUp);
}

template <class Function>
void Resolve(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(os::FindSymbol(library, name));
  if (function == nullptr) {
    Fail(PBK_DEVICE_UNAVAILABLE, "this CANN lacks ", name, ", expected CANN 8.5 or later");
  }
}

#define PULLBACK_RESOLVE(name) Resolve(library, #name, runtime.name)

void ResolveRuntime(void* library, Runtime& runtime) {
  PULLBACK_RESOLVE(aclInit);
  PULLBACK_RESOLVE(aclGetRecentErrMsg);
  PULLBACK_RESOLVE(aclrtGetSocName);
  PULLBACK_RESOLVE(aclrtGetDeviceCount);
  PULLBACK_RESOLVE(aclrtGetDevice);
  PULLBACK_RESOLVE(aclrtSetDevice);
  PULLBACK_RESOLVE(aclrtResetDevice);
  PULLBACK_RESOLVE(aclrtGetCurrentContext);
  PULLBACK_RESOLVE(aclrtSetCurrentContext);
  PULLBACK_RESOLVE(aclrtSynchronizeDevice);
  PULLBACK_RESOLVE(aclrtCreateStream);
  PULLBACK_RESOLVE(aclrtDestroyStream);
  PULLBACK_RESOLVE(aclrtSynchronizeStream);
  PULLBACK_RESOLVE(aclrtCreateEventExWithFlag);
  PULLBACK_RESOLVE(aclrtDestroyEvent);
  PULLBACK_RESOLVE(aclrtRecordEvent);
  PULLBACK_RESOLVE(aclrtQueryEventStatus);
  PULLBACK_RESOLVE(aclrtMalloc);
  PULLBACK_RESOLVE(aclrtFree);
  PULLBACK_RESOLVE(aclrtMallocHost);
  PULLBACK_RESOLVE(aclrtFreeHost);
  PULLBACK_RESOLVE(aclrtMemcpy);
  PULLBACK_RESOLVE(aclrtMemcpyAsync);
}

void ResolveDescriptors(void* library, Runtime& runtime) {
  PULLBACK_RESOLVE(aclCreateTensor);
  PULLBACK_RESOLVE(aclCreateTensorList);
  PULLBACK_RESOLVE(aclCreateIntArray);
  PULLBACK_RESOLVE(aclCreateScalar);
  PULLBACK_RESOLVE(aclDestroyTensor);
  PULLBACK_RESOLVE(aclDestroyTensorList);
  PULLBACK_RESOLVE(aclDestroyIntArray);
  PULLBACK_RESOLVE(aclDestroyScalar);
  PULLBACK_RESOLVE(aclDestroyAclOpExecutor);
}

#undef PULLBACK_RESOLVE

// Reading it also clears it.
std::string Describe(const Runtime& runtime, Status status, const char* call) {
  const char* text = runtime.aclGetRecentErrMsg();
  return Concat(call, " failed with ", status, text != nullptr ? Concat(": ", text) : "");
}

void RequireAvailable(const Runtime& runtime, Status status, const char* call) {
  if (status == 0) return;
  Fail(PBK_DEVICE_UNAVAILABLE, "no NPU is usable (", Describe(runtime, status, call), ")",
       kHowToSetUp);
}

Chip ChipOf(std::string_view name) {
  if (name.starts_with("Ascend950")) return k950;
  if (name.starts_with("Ascend910_93")) return kA3;
  if (name.starts_with("Ascend910B") && name != "Ascend910B") return kA2;
  return name.starts_with("Ascend910") ? kFirstGeneration : kUnknownChip;
}

int32_t ReadVersion(void* library, const Cann& cann) {
  const auto get = reinterpret_cast<GetVersionNum>(os::FindSymbol(library, "aclsysGetVersionNum"));
  char package[] = "runtime";
  int32_t version = 0;
  return get != nullptr && cann.Affirms(get(package, &version)) ? version : 0;
}

Cann Load() {
  if (os::IsStaticProgram()) {
    Fail(PBK_DEVICE_UNAVAILABLE, "an NPU needs CANN, which a statically linked program cannot ",
         "load; link the program to the C library dynamically");
  }
  Cann cann{};
  void* library = Open({"libacl_rt.so", "libascendcl.so"});
  ResolveRuntime(library, cann);
  ResolveDescriptors(Open({"libnnopbase.so"}), cann);
  const Status status = cann.aclInit(nullptr);
  RequireAvailable(cann, status == kAlreadyInitialised ? 0 : status, "aclInit");

  // Without a driver, CANN loads from stubs that know no device.
  uint32_t devices = 0;
  RequireAvailable(cann, cann.aclrtGetDeviceCount(&devices), "aclrtGetDeviceCount");
  if (devices == 0) {
    Fail(PBK_DEVICE_UNAVAILABLE, "CANN sees no NPU; check the driver with npu-smi info, and ",
         "ASCEND_RT_VISIBLE_DEVICES");
  }
  cann.devices = static_cast<int32_t>(devices);
  cann.version = ReadVersion(library, cann);
  const char* name = cann.aclrtGetSocName();
  RequireAvailable(cann, name == nullptr ? -1 : 0, "aclrtGetSocName");
  std::string_view(name).copy(cann.chip_name, sizeof(cann.chip_name) - 1);
  cann.chip = ChipOf(name);
  return cann;
}

// The old single library must not be loaded beside the two that replaced it.
std::array<void*, 2> OpenOperatorLibraries() {
  const std::array split{os::OpenLibrary("libopapi_math.so"), os::OpenLibrary("libopapi_nn.so")};
  if (split[0] != nullptr || split[1] != nullptr) return split;
  void* whole = os::OpenLibrary("libopapi.so");
  return {whole, whole};
}

}  // namespace

const Cann& LoadCann() {
  static const Cann cann = Load();
  return cann;
}

void Cann::Check(Status status, const char* call) const {
  if (status == 0) return;
  const bool out_of_memory = status == kBadAlloc || status == kOutOfDeviceMemory;
  Fail(out_of_memory ? PBK_OUT_OF_MEMORY : PBK_DEVICE_FAILURE, Describe(*this, status, call));
}

bool Cann::Affirms(Status status) const {
  if (status != 0) aclGetRecentErrMsg();
  return status == 0;
}

void* Cann::FindOperatorSymbol(OperatorLibrary library, const std::string& name) const {
  static const std::array<void*, 2> libraries = OpenOperatorLibraries();
  void* handle = libraries[static_cast<size_t>(library)];
  return handle != nullptr ? os::FindSymbol(handle, name.c_str()) : nullptr;
}

}  // namespace pullback::ascend
