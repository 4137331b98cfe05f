#include <csignal>
#include <vector>

#include "tests/matmul/tester.h"
#include "tests/support/harness.h"

namespace pullback::test {
namespace {

// Linux refuses AMX to such a process. Once AMX is granted it refuses the stack instead, so CTest
// runs this case in a process of its own.
BOOST_AUTO_TEST_CASE(bfloat16_beside_a_small_signal_stack, *boost::unit_test::disabled()) {
  std::vector<std::byte> memory(8 << 10);
  stack_t stack{.ss_sp = memory.data(), .ss_size = memory.size()};
  BOOST_TEST_REQUIRE(sigaltstack(&stack, nullptr) == 0);
  CheckMatmul(MatmulCase{{70, 90}, {90, 50}, kBFloat16});
  stack.ss_flags = SS_DISABLE;
  BOOST_TEST(sigaltstack(&stack, nullptr) == 0);
}

}  // namespace
}  // namespace pullback::test
