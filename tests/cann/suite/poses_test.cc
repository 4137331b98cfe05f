// Other machines. Each case runs only when it is named, in the environment that CMake gives it.
#include <dlfcn.h>

#include "tests/cann/suite/client.h"

namespace pullback::cann {
namespace {

using boost::unit_test::disabled;

BOOST_FIXTURE_TEST_CASE(old_machine, Client, *disabled()) {
  BOOST_TEST(!dlopen("libacl_rt.so", RTLD_LAZY));
  void* library = dlopen("libopapi.so", RTLD_LAZY);
  for (const char* missing : {"aclnnLSTM", "aclnnLstmBackwardGetWorkspaceSize", "aclnnCast"}) {
    BOOST_TEST(!dlsym(library, missing));
    BOOST_TEST(std::string(dlerror()).find(missing) != std::string::npos);
  }
  BOOST_TEST(dlsym(library, "aclnnCastGetWorkspaceSize"));
  int32_t version = 0;
  Acl("aclsysGetVersionNum", "runtime", &version);
  BOOST_TEST(version == 80500000);
  BOOST_TEST(Acl<const char*>("aclrtGetSocName") == "Ascend910B");
  ExpectRefusal(Plan("aclnnInplaceZero", Tensor(Memory(2), {1}, kBFloat16)), kInvalidArgument,
                "no bfloat16");
  ExpectRefusal(Plan("aclnnMatmul", Filled({1}, 1), Filled({1}, 1), Filled({}, 1), int8_t{0}),
                kInvalidArgument, "float32");
}

BOOST_FIXTURE_TEST_CASE(newest_chip, Client, *disabled()) {
  void* out = Memory(16);
  Run("aclnnConfusionTranspose", Tensor(Upload({1, 2, 3, 4}), {2, 2}), Integers({1, 0}),
      Integers({4}), true, Tensor(out, {4}));
  BOOST_TEST(Download(out, 4) == (Floats{1, 3, 2, 4}));
  BOOST_TEST(Plan("aclnnInplaceZero", Tensor(out, {4})) == kKernelNotFound);
}

BOOST_AUTO_TEST_CASE(no_device, *disabled()) {
  uint32_t count = 0;
  ExpectRefusal(Acl("aclrtGetDeviceCount", &count), kUninitialised, "aclInit");
  BOOST_TEST(Acl("aclInit", nullptr) == kSuccess);
  BOOST_TEST(Acl("aclrtGetDeviceCount", &count) == kNoDevice);
  BOOST_TEST(Acl("aclrtSetDevice", 0) == kNoDevice);
}

}  // namespace
}  // namespace pullback::cann
