// The rules of memory, streams, threads and descriptors each catch a caller that breaks them.
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdlib>
#include <functional>
#include <thread>

#include "tests/cann/suite/client.h"

namespace pullback::cann {
namespace {

constexpr size_t kSize = sizeof(float);

int ExitStatusOf(const std::function<void()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGSEGV, [](int) { _exit(SIGSEGV); });
    close(STDERR_FILENO);
    body();
    std::exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WEXITSTATUS(status);
}

BOOST_FIXTURE_TEST_SUITE(runtime, Client)

BOOST_AUTO_TEST_CASE(device_memory_is_poisoned_and_out_of_reach) {
  void* memory = Memory(kSize);
  BOOST_TEST(std::isnan(Download(memory, 1)[0]));
  BOOST_TEST(ExitStatusOf([&] { *static_cast<volatile char*>(memory) = 0; }) == SIGSEGV);
}

BOOST_AUTO_TEST_CASE(an_unclean_process_fails) {
  BOOST_TEST(ExitStatusOf([] {}) == 0);
  BOOST_TEST(ExitStatusOf([] { Acl("aclrtFree", nullptr); }) == EXIT_FAILURE);
  BOOST_TEST(ExitStatusOf([&] { Integers({1}); }) == EXIT_FAILURE);
}

BOOST_AUTO_TEST_CASE(allocations_and_copies_are_checked) {
  void* memory = nullptr;
  Floats host(2);
  const auto copy = [&](size_t size, CopyKind kind) {
    return Acl("aclrtMemcpy", memory, size, host.data(), size, kind);
  };
  ExpectRefusal(Acl("aclrtMalloc", &memory, size_t{0}, 0), kInvalidParameter, "must not be 0");
  BOOST_TEST(Acl("aclrtMalloc", &memory, size_t{1} << 40, 0) == kOutOfMemory);
  BOOST_TEST(Acl("aclrtMalloc", &memory, kSize, 0) == kSuccess);
  BOOST_TEST(cann_count(CANN_LIVE_BYTES) == 4);
  ExpectRefusal(copy(0, kHostToDevice), kInvalidParameter, "must not be 0");
  ExpectRefusal(copy(kSize + 1, kHostToDevice), kInvalidParameter, "past the end");
  ExpectRefusal(copy(kSize, kDeviceToHost), kInvalidParameter, "kind");
  Acl("aclrtMemsetAsync", memory, kSize, 0, kSize, stream);
  Acl("aclrtFree", memory);
  ExpectViolation("freed before");
  ExpectRefusal(copy(kSize, kHostToDevice), kInvalidParameter, "no live allocation");
  ExpectRefusal(Acl("aclrtFree", memory), kInvalidParameter, "live allocation");
}

BOOST_AUTO_TEST_CASE(pinned_memory_is_read_when_the_copy_runs) {
  void* memory = Upload({1});
  float* pinned = nullptr;
  Acl("aclrtMallocHost", &pinned, kSize);
  *pinned = 2;
  const int64_t waits = cann_count(CANN_SYNCHRONISATIONS);
  Acl("aclrtMemcpyAsync", memory, kSize, pinned, kSize, kHostToDevice, stream);
  *pinned = 3;
  float host = 0;
  Acl("aclrtMemcpy", &host, kSize, memory, kSize, kDeviceToHost);
  BOOST_TEST(host == 1);
  BOOST_TEST(cann_count(CANN_SYNCHRONISATIONS) == waits);
  Acl("aclrtMemcpyAsync", &host, kSize, memory, kSize, kDeviceToHost, stream);
  BOOST_TEST(host == 3);
  BOOST_TEST(cann_count(CANN_SYNCHRONISATIONS) == waits + 1);
  Acl("aclrtFreeHost", pinned);
}

BOOST_AUTO_TEST_CASE(only_events_order_two_streams) {
  void* memory = Upload({1});
  void* other = nullptr;
  void* event = nullptr;
  const Floats later{2, 3};
  Acl("aclrtCreateStream", &other);
  Acl("aclrtCreateEvent", &event);
  cann_write_later(stream, memory, &later[0], kSize);
  Acl("aclrtRecordEvent", event, stream);
  cann_write_later(stream, memory, &later[1], kSize);
  Acl("aclrtSynchronizeStream", other);
  int32_t is_complete = -1;
  Acl("aclrtQueryEventStatus", event, &is_complete);
  BOOST_TEST(is_complete == 0);
  Acl("aclrtStreamWaitEvent", other, event);
  Acl("aclrtDestroyStream", other);
  ExpectViolation("must be synchronised");
  BOOST_TEST(Download(memory, 1)[0] == 2);
  Acl("aclrtQueryEventStatus", event, &is_complete);
  BOOST_TEST(is_complete == 1);
  ExpectRefusal(Acl("aclrtRecordEvent", event, stream), kBadParameter, "recorded once");
  Acl("aclrtDestroyEvent", event);
  Acl("aclrtCreateEventExWithFlag", &event, kEventProgress);
  ExpectRefusal(Acl("aclrtStreamWaitEvent", stream, event), kBadParameter, "SYNC");
  Acl("aclrtDestroyEvent", event);
}

BOOST_AUTO_TEST_CASE(a_device_is_bound_to_one_thread) {
  BOOST_TEST(Acl("aclInit", nullptr) == kRepeatInitialise);
  int32_t status = 0;
  std::thread([&] { status = Synchronise(); }).join();
  ExpectRefusal(status, kNoContext, "no context");
  void* context = nullptr;
  Acl("aclrtGetCurrentContext", &context);
  BOOST_TEST(Acl("aclrtSetDevice", 2) == kBadDeviceId);
  BOOST_TEST(Acl("aclrtSetDevice", 1) == kSuccess);
  ExpectRefusal(Synchronise(), kStreamNotInContext, "not in the thread's context");
  ExpectRefusal(Acl("aclrtMemset", Memory(kSize), kSize, 0, kSize), kBadParameter,
                "another device");
  void* orphan = nullptr;
  Acl("aclrtCreateStream", &orphan);
  Acl("aclrtResetDevice", 1);
  BOOST_TEST(cann_count(CANN_LIVE_STREAMS) == 0);
  Acl("aclrtSetCurrentContext", context);
  BOOST_TEST(cann_thread_device() == 0);
}

BOOST_AUTO_TEST_CASE(the_nth_call_fails_with_a_message) {
  cann_fail_call(2);
  BOOST_TEST(Synchronise() == kSuccess);
  BOOST_TEST(Integers({1}) == nullptr);
  BOOST_TEST(cann_failed_call() == "aclCreateIntArray");
  const char* message = Acl<const char*>("aclGetRecentErrMsg");
  BOOST_TEST(message == "aclCreateIntArray: injected failure");
  BOOST_TEST(!Acl<const char*>("aclGetRecentErrMsg"));
  BOOST_TEST(message[0] == '?');

  Plan("aclnnInplaceZero", Filled({1}, 1));
  cann_fail_call(1);
  BOOST_TEST(Launch("aclnnInplaceZero", nullptr) == kOperatorInternal);
  BOOST_TEST(cann_take_launches() == "");
  cann_fail_next_kernel();
  BOOST_TEST(Run("aclnnInplaceZero", Filled({1}, 1)) == kCoreException);
}

BOOST_AUTO_TEST_CASE(views_are_checked) {
  auto* memory = static_cast<char*>(Memory(64));
  const auto expect_refused = [](void* data, const Shape& shape, int64_t stride,
                                 const char* words) {
    const Shape strides(shape.size(), stride);
    const int64_t stored = 4;
    BOOST_TEST(!Acl<void*>("aclCreateTensor", shape.data(), shape.size(), kFloat32, strides.data(),
                           int64_t{0}, kNd, &stored, uint64_t{1}, data));
    ExpectViolation(words);
  };
  expect_refused(memory + 16, {4}, 1, "32-byte");
  expect_refused(memory, {4}, -1, "negative");
  expect_refused(memory, {3}, 2, "storageDims");
  expect_refused(memory, Shape(9, 1), 1, "at most 8");
  ExpectRefusal(Plan("aclnnInplaceZero", Tensor(memory, {17})), kInvalidParameter, "past the end");
  alignas(32) float host = 0;
  ExpectRefusal(Plan("aclnnInplaceZero", Tensor(&host, {1})), kInvalidParameter, "the host's");
}

BOOST_AUTO_TEST_CASE(a_list_owns_its_tensors) {
  void* tensor = Filled({1}, 0);
  List({tensor});
  ExpectRefusal(Acl("aclDestroyTensor", tensor), kInvalidArgument, "a list owns");
  BOOST_TEST(!List({tensor}));
  ExpectViolation("a list owns");
  ExpectRefusal(Plan("aclnnInplaceCopy", tensor, tensor), kInvalidArgument, "two slots");
}

BOOST_AUTO_TEST_CASE(a_launch_takes_its_executor_and_a_live_workspace) {
  void* out = Memory(kSize);
  const auto plan = [&] {
    Plan("aclnnMatmul", Filled({2}, 2), Filled({2}, 3), Tensor(out, {}), int8_t{0});
  };
  plan();
  ExpectRefusal(Launch("aclnnMatmul", nullptr), kInvalidParameter, "null");
  ExpectRefusal(Launch("aclnnMatmul", nullptr), kInvalidArgument, "used up");
  plan();
  ExpectRefusal(Launch("aclnnMatmul", Memory(workspace_size - 1)), kInvalidParameter,
                "past the end");
  plan();
  void* workspace = Upload(Floats(workspace_size));
  BOOST_TEST(Launch("aclnnMatmul", workspace) == kSuccess);
  BOOST_TEST(std::isnan(Download(out, 1)[0]));
  cann_drain();
  BOOST_TEST(Download(out, 1)[0] == 12);
  BOOST_TEST(std::isnan(Download(workspace, 1)[0]));
  plan();
  workspace = cann_allocate(0, workspace_size);
  Launch("aclnnMatmul", workspace);
  cann_free(workspace);
  ExpectViolation("freed before");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::cann
