// Kernels load whole vectors past the end of a row, but never past the end of a tensor.
#include <sys/mman.h>

#include <algorithm>

#include "tests/repeat_interleave/tester.h"
#include "tests/support/harness.h"

namespace pullback::test {
namespace {

constexpr const char* kWhy = "the guard page is in host memory";

// Memory that is followed by a page which faults when it is read.
class Cliff {
 public:
  Cliff()
      : memory_(static_cast<uint8_t*>(
            mmap(nullptr, 2 * kSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    BOOST_REQUIRE(memory_ != MAP_FAILED && mprotect(memory_ + kSize, kSize, PROT_NONE) == 0);
  }
  Cliff(const Cliff&) = delete;
  ~Cliff() { munmap(memory_, 2 * kSize); }

  // Runs `op` as it stands, and again with its row-major `input` moved to the edge.
  void ExpectSameAtEdge(const Op& op, Tensor& input, Tensor& output) const {
    const Bytes bytes = input.bytes();
    uint8_t* const start = std::ranges::copy_backward(bytes, memory_ + kSize).out;
    const Tensor original = input;
    ForEachIsa([&](const Target& target) {
      input = original;
      target.Run(op);
      const Tensor expected = output;
      input = original.Edited([start](DLTensor& tensor) { tensor.data = start; });
      output = Output(expected.dtype(), expected.shape());
      target.Run(op);
      ExpectSameBits("the result", output, expected);
    });
  }

 private:
  static constexpr size_t kSize = 1 << 20;
  uint8_t* memory_;
};

BOOST_FIXTURE_TEST_CASE(inputs_may_end_where_memory_does, Cliff, *CpuOnly(kWhy)) {
  ForEachSeed(400, [&](Random& random) {
    const int64_t slices = random.Integer(1, 40);
    const Shape shape{slices, random.Pick({1, 1, 1, 2, 3, 5, 9, 17, 33})};
    const int64_t longest = random.Pick({2, 3, 4, 5, 9, 40});
    const Shape repeats = random.Chance(0.5) ? Shape{longest} : Ragged(slices, longest);
    RepeatCall call({{shape, repeats, 0}, random.Pick(kFloatDTypes)});
    ExpectSameAtEdge(call.Forward(), call.x, call.out);
    ExpectSameAtEdge(call.Backward(), call.grad, call.grad_x);
  });
}

BOOST_FIXTURE_TEST_CASE(so_may_the_last_of_many_lines, Cliff, *CpuOnly(kWhy)) {
  RepeatCall call({{{64, 601}, Ragged(601, 3), 1}, kFloat16});
  ExpectSameAtEdge(call.Forward(), call.x, call.out);
}

}  // namespace
}  // namespace pullback::test
