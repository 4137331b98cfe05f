// The fuzzer's trials on seeded scripts, which any compiler can build.
#include "tests/fuzz/trial.h"
#include "tests/support/harness.h"

namespace pullback::test {
namespace {

BOOST_AUTO_TEST_CASE(seeded_trials) {
  constexpr int kTrials = 5000;
  Verdicts all;
  ForEachSeed(kTrials, [&](Random& random) {
    Bytes script(400);
    for (uint8_t& byte : script) byte = static_cast<uint8_t>(random.Integer(0, 255));
    const auto [accepted, refused] = RunTrial(script);
    all = {all.accepted + accepted, all.refused + refused};
  });
  BOOST_TEST(all.accepted > kTrials);
  BOOST_TEST(all.refused > kTrials);
}

}  // namespace
}  // namespace pullback::test
