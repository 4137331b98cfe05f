// pbk_tensor and pbk_copy on the NPU: all that C, Go or Java needs to use one.
#include <algorithm>
#include <optional>

#include "tests/ascend/fixture.h"

namespace pullback::test {
namespace {

using Handle = std::unique_ptr<pbk_tensor, decltype(&pbk_tensor_destroy)>;

constexpr pbk_tensor_spec kGrid{{kDLExtDev, 0}, kFloat32, 2, {2, 3}};

struct Fixture : LeakCheck {
  Handle Create(const pbk_tensor_spec& spec = kGrid) const {
    pbk_tensor* tensor = nullptr;
    RequireOk(pbk_tensor_create(target->context(), &spec, &tensor));
    return {tensor, pbk_tensor_destroy};
  }

  void Upload(const Tensor& source, const Handle& to) const {
    Call call(target->context());
    RequireOk(pbk_copy(call.context(), call.OnHost(source), 0, pbk_tensor_view(to.get())));
  }

  void ExpectHolds(const DLTensor* tensor, const Tensor& expected,
                   const Layout& layout = {}) const {
    const Tensor copy = Output(expected.dtype(), expected.shape(), layout);
    Call call(target->context());
    RequireOk(pbk_copy(call.context(), tensor, 0, call.Out(copy.OnHost())));
    call.ExpectOnlyOutputsWritten();
    ExpectSameBits("contents", copy, expected);
  }

  std::optional<Target> target = Target();
  Tensor grid = Input(kFloat32, reference::Iota({2, 3}));
};

BOOST_FIXTURE_TEST_SUITE(tensors, Fixture)

BOOST_AUTO_TEST_CASE(any_dtype_and_layout_goes_there_and_back) {
  ForEachSeed(200, [&](Random& random) {
    const DLDataType dtype = random.Pick(kAllDTypes);
    const Shape shape{random.Integer(0, 4), random.Integer(1, 4), random.Integer(1, 9)};
    pbk_tensor_spec spec{{kDLExtDev, 0}, dtype, 3};
    std::ranges::copy(shape, spec.shape);
    std::ranges::copy(Permuted(shape, random.Permutation(3)).strides, spec.strides);
    const Handle tensor = Create(spec);
    const Tensor source = Input(dtype, random.Uniform(shape, 0, 100), random.InputLayout(shape));
    Upload(source, tensor);
    ExpectHolds(pbk_tensor_view(tensor.get()), source, random.OutputLayout(shape));
  });
}

BOOST_AUTO_TEST_CASE(a_device_tensor_of_any_layout_is_written_and_read) {
  ForEachSeed(200, [&](Random& random) {
    const Shape shape{random.Integer(1, 4), random.Integer(1, 9)};
    const Tensor source = Input(kFloat16, random.Uniform(shape));
    const Tensor there = Output(kFloat16, shape, random.OutputLayout(shape));
    target->Run([&](Call& call) {
      return pbk_copy(call.context(), call.OnHost(source), 0, call.Out(there));
    });
    ExpectSameBits("there", there, source);
    Call call(target->context());
    ExpectHolds(call.In(there), source);
  });
}

BOOST_AUTO_TEST_CASE(an_upload_does_not_wait_and_frees_its_source_at_once) {
  const Handle tensor = Create();
  const Tensor source = Clone(grid);
  const NpuWatch watch(target->context());
  Upload(source, tensor);
  BOOST_TEST(!watch.host_waited());
  source.SetValues(reference::Zeros({2, 3}));
  ExpectHolds(pbk_tensor_view(tensor.get()), grid);
}

BOOST_AUTO_TEST_CASE(an_export_is_as_torch_npu_reads_it_and_keeps_the_memory) {
  pbk_tensor_spec spec = kGrid;
  spec.device.device_type = static_cast<DLDeviceType>(21);
  Handle tensor = Create(spec);
  Upload(grid, tensor);
  DLManagedTensor* managed = nullptr;
  RequireOk(pbk_tensor_export_legacy(tensor.get(), &managed));
  tensor.reset();
  const DLTensor& exported = managed->dl_tensor;
  BOOST_TEST(exported.device.device_type == kDLExtDev);
  BOOST_TEST((exported.byte_offset == 0 && exported.strides != nullptr));
  BOOST_TEST(reinterpret_cast<uintptr_t>(exported.data) % 64 == 0);
  ExpectHolds(&exported, grid);
  managed->deleter(managed);
}

BOOST_AUTO_TEST_CASE(handles_go_in_any_order_while_their_work_is_queued) {
  std::array order{0, 1, 2};
  do {
    target.emplace();
    const DeviceArray result(reference::Zeros({2, 3}));
    Handle tensor = Create();
    DLManagedTensorVersioned* managed = nullptr;
    RequireOk(pbk_tensor_export(tensor.get(), &managed));
    Upload(grid, tensor);
    RequireOk(pbk_copy(target->context(), &managed->dl_tensor, 0, result.dl()));
    BOOST_TEST(cann_count(CANN_QUEUED_WORK) > 0);
    for (const int handle : order) {
      if (handle == 0) target.reset();
      if (handle == 1) tensor.reset();
      if (handle == 2) managed->deleter(managed);
    }
    BOOST_TEST((result.Read() == std::vector<float>{0, 1, 2, 3, 4, 5}));
  } while (std::ranges::next_permutation(order).found);
}

BOOST_AUTO_TEST_CASE(a_tensor_that_cannot_be_had_is_an_error) {
  pbk_tensor* tensor = nullptr;
  pbk_tensor_spec spec = kGrid;
  spec.device.device_id = 2;
  ExpectError(pbk_tensor_create(target->context(), &spec, &tensor), PBK_DEVICE_UNAVAILABLE,
              "no NPU 2");
  spec = kGrid;
  spec.shape[0] = int64_t{1} << 50;
  ExpectError(pbk_tensor_create(target->context(), &spec, &tensor), PBK_OUT_OF_MEMORY,
              "aclrtMalloc");
  BOOST_TEST(tensor == nullptr);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
