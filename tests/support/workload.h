// Work that the pool shares, in a form that any thread or forked child may run and judge.
#ifndef PULLBACK_TESTS_SUPPORT_WORKLOAD_H_
#define PULLBACK_TESTS_SUPPORT_WORKLOAD_H_

#include <vector>

#include "tests/support/harness.h"

namespace pullback::test {

class Workload {
 public:
  explicit Workload(float scale = 1) {
    const Array values = Random(0).Uniform({kSize, kSize});
    for (const double value : values.values) {
      a_.push_back(static_cast<float>(value));
      b_.push_back(static_cast<float>(value * scale));
    }
  }

  // The bits of the product, or nothing if the call failed.
  std::vector<uint32_t> Run(pbk_context* context) const {
    std::vector<uint32_t> product(a_.size());
    const int64_t shape[] = {kSize, kSize};
    const DLTensor a = pbk_host_tensor(a_.data(), kDLFloat, 32, 2, shape);
    const DLTensor b = pbk_host_tensor(b_.data(), kDLFloat, 32, 2, shape);
    const DLTensor out = pbk_host_tensor(product.data(), kDLFloat, 32, 2, shape);
    const Error error(pbk_matmul(context, &a, &b, 0, &out), pbk_error_destroy);
    if (error) product.clear();
    return product;
  }

 private:
  static constexpr int64_t kSize = 200;
  std::vector<float> a_, b_;
};

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_SUPPORT_WORKLOAD_H_
