// Plain calls on the NPU, for tests that watch the stream themselves.
#ifndef PULLBACK_TESTS_ASCEND_FIXTURE_H_
#define PULLBACK_TESTS_ASCEND_FIXTURE_H_

#include <array>
#include <memory>
#include <string>

#include "tests/cann/control.h"
#include "tests/support/harness.h"

namespace pullback::test {

// Whatever a case makes in CANN is gone at its end, and no rule was broken.
class LeakCheck {
 public:
  LeakCheck();
  LeakCheck(const LeakCheck&) = delete;
  ~LeakCheck();

 private:
  std::array<int64_t, CANN_QUEUED_WORK + 1> before_;
};

Target TargetWith(const std::function<void(pbk_context_options&)>& edit);
Target WithoutFallback();

// The error has this code, and `text` in its message. It is destroyed.
void ExpectError(pbk_error* error, pbk_code code, const std::string& text);

// A float32 tensor in device memory. Nothing here waits for a stream.
class DeviceArray {
 public:
  explicit DeviceArray(const Array& values, int32_t device = 0);

  const DLTensor* dl() const { return &dl_; }
  void* data() const { return dl_.data; }
  std::vector<float> Read() const;

 private:
  Shape shape_;
  std::unique_ptr<void, decltype(&cann_free)> memory_;
  DLTensor dl_;
};

// Sums five rows of ones in runs of 2 and 3, with the counts on the host.
struct RunSums {
  explicit RunSums(int64_t width = 1, int32_t device = 0);

  pbk_error* Queue(pbk_context* context) const;
  bool IsDone() const;

  int64_t width;
  DeviceArray grad, grad_x;
};

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_ASCEND_FIXTURE_H_
