// The second run of each op suite: on the NPU back end, against the stand-in for CANN.
#ifndef PULLBACK_TESTS_SUPPORT_NPU_H_
#define PULLBACK_TESTS_SUPPORT_NPU_H_

#include <pullback/pullback.h>

#include <array>
#include <boost/test/tree/decorator.hpp>
#include <cstdint>

#include "tests/support/call.h"

namespace pullback::test {

// Whether PULLBACK_TEST_DEVICE is "npu". Tensors then reach the library in device memory.
bool OnNpu();

// Runs on the CPU until the end of the scope, to have its results to compare with.
class ScopedCpu {
 public:
  ScopedCpu();
  ScopedCpu(const ScopedCpu&) = delete;
  ~ScopedCpu();
};

// For a case that cannot hold on a device: BOOST_AUTO_TEST_CASE(name, *CpuOnly("why")).
boost::unit_test::decorator::precondition CpuOnly(const char* reason);

// Fails with each breach of CANN's rules, and each descriptor or executor left alive.
void ExpectNoViolation();

// What a context has done on the NPU since this was made.
class NpuWatch {
 public:
  explicit NpuWatch(const pbk_context* context);

  int64_t calls(pbk_tier tier) const;
  bool host_waited() const;

  // After one call. It ran on the NPU, and unless it had cause for a round trip, stayed there
  // without making the host wait.
  void ExpectOrdinary(const Call& call) const;

 private:
  const pbk_context* context_;
  std::array<int64_t, PBK_TIER_ROUND_TRIP + 1> calls_;
  int64_t waits_;
};

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_SUPPORT_NPU_H_
