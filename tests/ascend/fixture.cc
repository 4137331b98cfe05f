#include "tests/ascend/fixture.h"

namespace pullback::test {

using reference::ElementCount;

LeakCheck::LeakCheck() {
  for (int counter = 0; counter <= CANN_QUEUED_WORK; ++counter) {
    before_[counter] = cann_count(static_cast<cann_counter>(counter));
  }
  cann_take_launches();
}

LeakCheck::~LeakCheck() {
  for (int counter = 0; counter <= CANN_QUEUED_WORK; ++counter) {
    BOOST_TEST_INFO("cann_counter " << counter);
    BOOST_TEST(cann_count(static_cast<cann_counter>(counter)) == before_[counter]);
  }
  ExpectNoViolation();
}

Target TargetWith(const std::function<void(pbk_context_options&)>& edit) {
  pbk_context_options options = PBK_CONTEXT_OPTIONS_INIT;
  edit(options);
  return Target(options);
}

Target WithoutFallback() {
  return TargetWith([](pbk_context_options& options) { options.fallback = PBK_FALLBACK_FORBID; });
}

void ExpectError(pbk_error* error, pbk_code code, const std::string& text) {
  const Error owner(error, pbk_error_destroy);
  const std::string message = pbk_error_message(error);
  BOOST_CHECK_MESSAGE(pbk_error_code(error) == code && message.find(text) != std::string::npos,
                      "expected code " << code << " and \"" << text << "\", but got code "
                                       << pbk_error_code(error) << " \"" << message << '"');
}

DeviceArray::DeviceArray(const Array& values, int32_t device)
    : shape_(values.shape),
      // Kernels may touch up to 64 bytes past a tensor.
      memory_(cann_allocate(device, values.size() * sizeof(float) + 64), cann_free),
      dl_{memory_.get(),
          {kDLExtDev, device},
          static_cast<int32_t>(shape_.size()),
          kFloat32,
          shape_.data()} {
  const std::vector<float> floats(values.values.begin(), values.values.end());
  cann_write(data(), floats.data(), floats.size() * sizeof(float));
}

std::vector<float> DeviceArray::Read() const {
  std::vector<float> floats(ElementCount(shape_));
  cann_read(floats.data(), data(), floats.size() * sizeof(float));
  return floats;
}

RunSums::RunSums(int64_t width, int32_t device)
    : width(width),
      grad(reference::Full({5, width}, 1), device),
      grad_x(reference::Zeros({2, width}), device) {}

pbk_error* RunSums::Queue(pbk_context* context) const {
  const int64_t counts[] = {2, 3};
  const int64_t shape[] = {2, width};
  const DLTensor repeats = pbk_host_tensor(counts, kDLInt, 64, 1, shape);
  return pbk_repeat_interleave_backward(context, grad.dl(), &repeats, shape, 2, 0, 0, grad_x.dl());
}

bool RunSums::IsDone() const {
  std::vector<float> expected(width, 2);
  expected.resize(2 * width, 3);
  return grad_x.Read() == expected;
}

}  // namespace pullback::test
