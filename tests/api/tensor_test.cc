// pbk_tensor: allocation, and exchange through both kinds of managed DLPack tensor.
#include <cstring>
#include <tuple>

#include "tests/support/harness.h"

namespace pullback::test {
namespace {

using Handle = std::unique_ptr<pbk_tensor, decltype(&pbk_tensor_destroy)>;
using ManagedTypes = std::tuple<DLManagedTensorVersioned, DLManagedTensor>;

constexpr pbk_tensor_spec kGrid{{kDLCPU, 0}, kFloat32, 2, {2, 3}};

Handle Create(const pbk_tensor_spec& spec, const Target& target = DefaultTarget()) {
  pbk_tensor* tensor = nullptr;
  RequireOk(pbk_tensor_create(target.context(), &spec, &tensor));
  return {tensor, pbk_tensor_destroy};
}

const DLTensor& ViewOf(const Handle& handle) { return *pbk_tensor_view(handle.get()); }
Shape ShapeOf(const DLTensor& tensor) { return {tensor.shape, tensor.shape + tensor.ndim}; }
Shape StridesOf(const DLTensor& tensor) { return {tensor.strides, tensor.strides + tensor.ndim}; }

void ExpectHolds(const DLTensor& tensor, const Tensor& expected) {
  const Tensor copy = Output(expected.dtype(), expected.shape());
  DefaultTarget().Run(
      [&](Call& call) { return pbk_copy(call.context(), &tensor, 0, call.Out(copy)); });
  ExpectSameBits("contents", copy, expected);
}

// Lends a tensor in one kind of managed tensor, and counts the runs of its deleter.
template <class Managed>
struct Producer {
  static constexpr bool kVersioned = std::is_same_v<Managed, DLManagedTensorVersioned>;
  static constexpr const char* kImportName = kVersioned ? "tensor_import" : "tensor_import_legacy";
  static constexpr const char* kExportName = kVersioned ? "tensor_export" : "tensor_export_legacy";
  static constexpr auto kImport =
      std::get<kVersioned ? 0 : 1>(std::pair(&pbk_tensor_import, &pbk_tensor_import_legacy));
  static constexpr auto kExport =
      std::get<kVersioned ? 0 : 1>(std::pair(&pbk_tensor_export, &pbk_tensor_export_legacy));

  explicit Producer(Tensor lent = Input(kFloat32, reference::Iota({2, 3})))
      : tensor(std::move(lent)) {
    if constexpr (kVersioned) managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
    managed.dl_tensor = tensor.Descriptor();
    managed.manager_ctx = &deletions;
    managed.deleter = [](Managed* self) { ++*static_cast<int*>(self->manager_ctx); };
  }

  Handle Import() {
    pbk_tensor* imported = nullptr;
    RequireOk(kImport(&managed, &imported));
    return {imported, pbk_tensor_destroy};
  }

  void ExpectImportRefused(pbk_code code = PBK_INVALID_ARGUMENT) {
    pbk_tensor* imported = nullptr;
    ExpectRefusal(
        kImportName, "managed", [&](Call&) { return kImport(&managed, &imported); }, code);
    BOOST_TEST((imported == nullptr && deletions == 0));
  }

  Tensor tensor;
  Managed managed{};
  int deletions = 0;
};

template <class Managed>
Managed* Export(const Handle& handle) {
  Managed* managed = nullptr;
  RequireOk(Producer<Managed>::kExport(handle.get(), &managed));
  return managed;
}

BOOST_AUTO_TEST_SUITE(owned_tensor)

BOOST_AUTO_TEST_CASE(is_aligned_and_row_major) {
  for (const DLDataType dtype : kAllDTypes) {
    for (const int64_t width : {1, 3, 1000, 300'000}) {
      const Handle handle = Create({{kDLCPU, 0}, dtype, 2, {2, width}});
      const DLTensor& view = ViewOf(handle);
      BOOST_TEST((view.dtype == dtype && view.device.device_type == kDLCPU));
      BOOST_TEST((ShapeOf(view) == Shape{2, width} && StridesOf(view) == Shape{width, 1}));
      BOOST_TEST((reinterpret_cast<uintptr_t>(view.data) % 64 == 0 && view.byte_offset == 0));
      BOOST_TEST(pbk_tensor_is_read_only(handle.get()) == 0);
      std::memset(view.data, 1, 2 * width * ElementSize(dtype));
    }
  }
}

BOOST_AUTO_TEST_CASE(takes_any_order_of_axes_and_may_be_a_scalar_or_empty) {
  const Handle permuted = Create({{kDLCPU, 0}, kFloat32, 3, {2, 3, 4}, {12, 1, 3}});
  BOOST_TEST((StridesOf(ViewOf(permuted)) == Shape{12, 1, 3}));
  const Handle scalar = Create({{kDLCPU, 0}, kFloat64, 0});
  *static_cast<double*>(ViewOf(scalar).data) = 7;
  ExpectHolds(ViewOf(scalar), Input(kFloat64, {{}, {7}}));
  ExpectHolds(ViewOf(Create({{kDLCPU, 0}, kInt8, 2, {0, 3}})), Output(kInt8, {0, 3}));
}

BOOST_AUTO_TEST_CASE(bad_specs) {
  const auto refuse = [](const pbk_tensor_spec& spec, pbk_code code = PBK_INVALID_ARGUMENT) {
    pbk_tensor* tensor = nullptr;
    const Op create = [&](Call& call) { return pbk_tensor_create(call.context(), &spec, &tensor); };
    ExpectRefusal("tensor_create", "spec", create, code);
    BOOST_TEST(tensor == nullptr);
  };
  refuse({{kDLCPU, 0}, kFloat32, -1});
  refuse({{kDLCPU, 0}, kFloat32, PBK_MAX_RANK + 1});
  refuse({{kDLCPU, 0}, kFloat32, 2, {0, -3}});
  refuse({{kDLCPU, 0}, kFloat32, 1, {int64_t{1} << 62}});
  refuse({{kDLCPU, 0}, kUInt8, 2, {int64_t{1} << 32, int64_t{1} << 32}});
  refuse({{kDLCPU, 0}, {kDLInt, 4, 1}, 1, {2}});
  refuse({{kDLCUDA, 0}, kFloat32, 1, {2}}, PBK_UNSUPPORTED);
  for (const auto& [row, column] : {std::pair(4, 1), {2, 1}, {-3, 1}, {0, 1}, {INT32_MAX, 1}}) {
    refuse({{kDLCPU, 0}, kFloat32, 2, {2, 3}, {row, column}});
  }
}

BOOST_AUTO_TEST_CASE(null_arguments) {
  pbk_context* context = DefaultTarget().context();
  pbk_tensor* tensor = nullptr;
  ExpectRefusal("tensor_create", "context",
                [&](Call&) { return pbk_tensor_create(nullptr, &kGrid, &tensor); });
  ExpectRefusal("tensor_create", "spec",
                [&](Call&) { return pbk_tensor_create(context, nullptr, &tensor); });
  ExpectRefusal("tensor_create", "out",
                [&](Call&) { return pbk_tensor_create(context, &kGrid, nullptr); });
  BOOST_TEST((pbk_tensor_view(nullptr) == nullptr && pbk_tensor_is_read_only(nullptr) == 0));
  pbk_tensor_destroy(nullptr);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(null_arguments_of_an_exchange, Managed, ManagedTypes) {
  using Kind = Producer<Managed>;
  Kind producer;
  pbk_tensor* tensor = nullptr;
  Managed* managed = nullptr;
  ExpectRefusal(Kind::kImportName, "managed",
                [&](Call&) { return Kind::kImport(nullptr, &tensor); });
  ExpectRefusal(Kind::kImportName, "out",
                [&](Call&) { return Kind::kImport(&producer.managed, nullptr); });
  ExpectRefusal(Kind::kExportName, "tensor",
                [&](Call&) { return Kind::kExport(nullptr, &managed); });
  ExpectRefusal(Kind::kExportName, "out",
                [&](Call&) { return Kind::kExport(Create(kGrid).get(), nullptr); });
  BOOST_TEST(producer.deletions == 0);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(an_export_outlives_its_handle_and_context, Managed, ManagedTypes) {
  const Tensor values = Input(kFloat32, reference::Iota({2, 3}));
  Managed* managed = Export<Managed>(Create(kGrid, Target()));
  std::memcpy(managed->dl_tensor.data, values.bytes().data(), values.bytes().size());
  // This one would get the same memory, had it been freed.
  std::memset(ViewOf(Create(kGrid)).data, 0, values.bytes().size());
  ExpectHolds(managed->dl_tensor, values);
  managed->deleter(managed);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(any_layout_crosses_without_a_copy, Managed, ManagedTypes) {
  ForEachSeed(100, [](Random& random) {
    Shape shape(random.Integer(0, 4));
    for (int64_t& size : shape) size = random.Integer(0, 4);
    Producer<Managed> producer(Input(kFloat32, random.Uniform(shape), random.InputLayout(shape)));
    Managed* exported = Export<Managed>(producer.Import());
    const DLTensor& lent = producer.managed.dl_tensor;
    const DLTensor& shown = exported->dl_tensor;
    BOOST_TEST((shown.byte_offset == 0 && shown.strides != nullptr));
    if (reference::ElementCount(shape) > 0) {
      BOOST_TEST((shown.data == static_cast<std::byte*>(lent.data) + lent.byte_offset));
    }
    ExpectHolds(shown, producer.tensor);
    exported->deleter(exported);
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_deleter_runs_once_after_the_last_share, Managed, ManagedTypes) {
  Producer<Managed> producer;
  Handle handle = producer.Import();
  auto* versioned = Export<DLManagedTensorVersioned>(handle);
  auto* legacy = Export<DLManagedTensor>(handle);
  BOOST_TEST((versioned->version.major == DLPACK_MAJOR_VERSION && versioned->flags == 0));
  versioned->deleter(versioned);
  handle.reset();
  BOOST_TEST(producer.deletions == 0);
  legacy->deleter(legacy);
  BOOST_TEST(producer.deletions == 1);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_producer_may_have_no_deleter, Managed, ManagedTypes) {
  Producer<Managed> producer;
  producer.managed.deleter = nullptr;
  ExpectHolds(ViewOf(producer.Import()), producer.tensor);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_refused_import_stays_the_callers, Managed, ManagedTypes) {
  Producer<Managed> producer;
  DLTensor& lent = producer.managed.dl_tensor;
  lent.data = nullptr;
  producer.ExpectImportRefused();
  lent = producer.tensor.Descriptor();
  lent.ndim = -1;
  producer.ExpectImportRefused();
  lent = producer.tensor.Descriptor();
  lent.device.device_type = kDLCUDA;
  producer.ExpectImportRefused(PBK_UNSUPPORTED);
}

BOOST_AUTO_TEST_CASE(a_later_minor_version_is_taken_and_a_later_major_one_is_not) {
  Producer<DLManagedTensorVersioned> producer;
  producer.managed.version = {DLPACK_MAJOR_VERSION + 1, 0};
  producer.ExpectImportRefused(PBK_UNSUPPORTED);
  producer.managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION + 1};
  ExpectHolds(ViewOf(producer.Import()), producer.tensor);
}

BOOST_AUTO_TEST_CASE(read_only_is_never_lost) {
  Producer<DLManagedTensorVersioned> producer;
  producer.managed.flags = DLPACK_FLAG_BITMASK_READ_ONLY;
  const Handle handle = producer.Import();
  BOOST_TEST(pbk_tensor_is_read_only(handle.get()) != 0);

  auto* versioned = Export<DLManagedTensorVersioned>(handle);
  BOOST_TEST(versioned->flags == DLPACK_FLAG_BITMASK_READ_ONLY);
  versioned->deleter(versioned);
  DLManagedTensor* legacy = nullptr;
  ExpectRefusal("tensor_export_legacy", "read-only",
                [&](Call&) { return pbk_tensor_export_legacy(handle.get(), &legacy); });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
