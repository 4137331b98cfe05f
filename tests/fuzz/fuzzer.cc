// The libFuzzer target. It runs inside a test case, because the checks are Boost.Test's, and so
// takes libFuzzer's arguments after a "--".
#include <boost/test/results_collector.hpp>
#include <cstdlib>

#include "tests/fuzz/trial.h"
#include "tests/support/harness.h"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*target)(const uint8_t*, size_t));

namespace pullback::test {
namespace {

namespace boost_test = boost::unit_test;

int FuzzOne(const uint8_t* data, size_t size) {
  RunTrial({data, size});
  const auto id = boost_test::framework::current_test_case().p_id;
  if (boost_test::results_collector.results(id).p_assertions_failed > 0) std::abort();
  return 0;
}

BOOST_AUTO_TEST_CASE(fuzz) {
  auto& program = boost_test::framework::master_test_suite();
  BOOST_TEST(LLVMFuzzerRunDriver(&program.argc, &program.argv, FuzzOne) == 0);
}

}  // namespace
}  // namespace pullback::test
