// The host's rounding, traps and subnormals neither reach a kernel nor are changed by one.
#include "core/runtime/float_mode.h"

#include <cfenv>

#include "tests/support/workload.h"

namespace pullback::test {
namespace {

// As glibc's feenableexcept would. Most Arm processors have no traps, and ignore these bits.
void TrapUnderflowAndInvalid() {
  const auto bits = static_cast<uint64_t>(CurrentFloatMode());
#if defined(__x86_64__)
  SetFloatMode(static_cast<FloatMode>(bits & ~0x880));
#else
  SetFloatMode(static_cast<FloatMode>(bits | 0x900));
#endif
}

BOOST_AUTO_TEST_CASE(the_hosts_floating_point_mode) {
  const Workload subnormal_products(1e-40F);
  const std::vector<uint32_t> expected = subnormal_products.Run(WithThreads(1).context());
  BOOST_TEST_REQUIRE((expected.at(0) & INT32_MAX) != 0);

  for (const int32_t threads : {1, 2}) {
    const Target target = WithThreads(threads);
    std::vector<uint32_t> product;
    std::array<FloatMode, 3> modes{};
    {
      const ScopedFloatMode hosts(FloatMode::kFlushSubnormals);
      std::fesetround(FE_UPWARD);
      TrapUnderflowAndInvalid();
      modes[0] = CurrentFloatMode();
      product = subnormal_products.Run(target.context());  // Workers start in the host's mode.
      modes[1] = CurrentFloatMode();
      pbk_error_destroy(pbk_matmul(target.context(), nullptr, nullptr, 0, nullptr));
      modes[2] = CurrentFloatMode();
      std::fesetenv(FE_DFL_ENV);
    }
    BOOST_TEST((product == expected));
    BOOST_TEST((modes[1] == modes[0] && modes[2] == modes[0]));
  }
}

}  // namespace
}  // namespace pullback::test
