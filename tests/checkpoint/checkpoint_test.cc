// What only C can reach. The format's rules are tested from Python, beside the reference package.
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iterator>

#include "tests/checkpoint/scratch_file.h"
#include "tests/support/harness.h"
#include "tests/support/system.h"

namespace pullback::test {
namespace {

using Checkpoint = std::unique_ptr<pbk_checkpoint, pbk_checkpoint_destroy_fn>;

constexpr pbk_text kWeight{"weight", 6};

pbk_context* Context() { return DefaultTarget().context(); }

std::string ToString(pbk_text text) { return {text.data, text.size}; }

// Unlike Target::Run, these let the host wait for an NPU.
void Save(const char* path, const std::vector<pbk_text>& names,
          const std::vector<Tensor>& tensors) {
  const pbk_text keys[] = {{"step", 4}, {"a\0b", 3}}, values[] = {{"12", 2}, {nullptr, 0}};
  Call call(Context());
  RequireOk(
      pbk_save(Context(), path, names.data(), call.In(tensors), names.size(), keys, values, 2));
  call.Finish();
  call.ExpectNothingWritten();
}

// Of saving a checkpoint with nothing in it.
int32_t ErrnoOfSaving(const std::string& path) {
  const Error error(pbk_save(Context(), path.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0),
                    pbk_error_destroy);
  BOOST_TEST(pbk_error_code(error.get()) == (error ? PBK_FILE_ERROR : PBK_OK));
  return pbk_error_errno(error.get());
}

void ReadWeight(const Checkpoint& checkpoint, const Tensor& destination) {
  Call call(Context());
  RequireOk(pbk_checkpoint_read(Context(), checkpoint.get(), "weight", 6, call.Out(destination)));
  call.Finish();
  call.ExpectOnlyOutputsWritten();
}

template <class Load, class... Source>
Checkpoint Open(Load load, Source... source) {
  pbk_checkpoint* checkpoint = nullptr;
  RequireOk(load(Context(), source..., &checkpoint));
  return {checkpoint, pbk_checkpoint_destroy};
}

std::string ContentsOf(const char* path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void ExpectError(pbk_error* raw, const std::string& text, pbk_code code = PBK_INVALID_ARGUMENT) {
  const Error error(raw, pbk_error_destroy);
  const std::string message = pbk_error_message(raw);
  BOOST_TEST(pbk_error_code(raw) == code);
  BOOST_TEST(message.find(text) != message.npos, '"' << message << "\" lacks " << text);
}

BOOST_FIXTURE_TEST_CASE(a_tensor_of_any_layout_is_read_back_into_any_other, ScratchFile) {
  ForEachSeed(40, [&](Random& random) {
    Shape shape(random.Integer(0, 3));
    for (int64_t& size : shape) size = random.Pick({0, 1, 2, 3, 5, 17});
    const DLDataType dtype = random.Pick(std::array{kUInt8, kBFloat16, kFloat32, kComplex64});
    const Tensor weight = Input(dtype, random.Uniform(shape, 0, 99), random.InputLayout(shape));
    Save(path(), {kWeight}, {weight});
    const std::string data = ContentsOf(path());

    for (const Checkpoint& checkpoint :
         {Open(pbk_load, path()), Open(pbk_load_bytes, data.data(), data.size()),
          Open(pbk_load_metadata, path()),
          Open(pbk_load_metadata_bytes, data.data(), data.size())}) {
      const Tensor copy = Output(dtype, shape, random.OutputLayout(shape));
      ReadWeight(checkpoint, copy);
      ExpectSameBits("weight", copy, weight);
    }
  });
}

BOOST_FIXTURE_TEST_CASE(a_large_strided_tensor_passes_in_pieces, ScratchFile) {
  const Shape shape{3, 180'001};
  const Tensor weight = Input(kFloat64, Random(0).Uniform(shape), Transposed(shape));
  Save(path(), {kWeight}, {weight});
  const Tensor copy = Output(kFloat64, shape, Reversed(shape));
  ReadWeight(Open(pbk_load_metadata, path()), copy);
  BOOST_TEST((copy.bytes() == weight.bytes()));
}

BOOST_FIXTURE_TEST_CASE(a_loaded_checkpoint_owns_its_tensors_and_text, ScratchFile) {
  const Tensor weight = Input(kFloat32, Random(0).Uniform({2, 3}));
  Save(path(), {{"z\0", 2}, kWeight}, {Integers(kUInt8, {7}), weight});
  std::string data = ContentsOf(path());
  const Checkpoint loaded = Open(pbk_load_bytes, data.data(), data.size());
  std::ranges::fill(data, 0);

  pbk_text text{};
  BOOST_TEST(pbk_checkpoint_count(loaded.get()) == 2);
  RequireOk(pbk_checkpoint_name(loaded.get(), 0, &text));
  BOOST_TEST(ToString(text) == std::string("z\0", 2));
  BOOST_TEST(pbk_checkpoint_tensor(loaded.get(), "z", 1) == nullptr);

  const DLTensor* tensor = pbk_checkpoint_tensor(loaded.get(), "weight", 6);
  BOOST_TEST_REQUIRE(tensor != nullptr);
  BOOST_TEST((Shape(tensor->shape, tensor->shape + tensor->ndim) == Shape{2, 3}));
  BOOST_TEST((Shape(tensor->strides, tensor->strides + tensor->ndim) == Shape{3, 1}));
  BOOST_TEST(reinterpret_cast<uintptr_t>(tensor->data) % kAlignment == 0);
  BOOST_TEST(std::memcmp(tensor->data, weight.bytes().data(), 6 * sizeof(float)) == 0);

  BOOST_TEST(pbk_checkpoint_metadata_count(loaded.get()) == 2);
  RequireOk(pbk_checkpoint_metadata_key(loaded.get(), 0, &text));
  BOOST_TEST(ToString(text) == std::string("a\0b", 3));
  RequireOk(pbk_checkpoint_metadata(loaded.get(), "step", 4, &text));
  BOOST_TEST(std::string(text.data) == "12");
}

// Windows refuses to replace a file that is open.
BOOST_FIXTURE_TEST_CASE(an_open_file_outlasts_a_save, ScratchFile) {
  Save(path(), {kWeight}, {Integers(kInt32, {1, 2})});
  const Checkpoint old = Open(pbk_load_metadata, path());
  BOOST_TEST(pbk_checkpoint_tensor(old.get(), "weight", 6) == nullptr);
  BOOST_TEST(ErrnoOfSaving(path()) == (kOnWindows ? EACCES : 0));
  BOOST_TEST(pbk_checkpoint_count(Open(pbk_load, path()).get()) == (kOnWindows ? 1 : 0));
  BOOST_TEST(FilesInFolder() == 1);
  const Tensor copy = Output(kInt32, {2});
  ReadWeight(old, copy);
  ExpectSameBits("weight", copy, Integers(kInt32, {1, 2}));
}

BOOST_FIXTURE_TEST_CASE(a_loaded_file_may_be_replaced_whatever_its_name, ScratchFile) {
  const std::string name = folder().string() + "/\xE6\xA8\xA1 100%s \xC3\xA9";
  Save(name.c_str(), {kWeight}, {Integers(kInt32, {1, 2})});
  BOOST_TEST(std::filesystem::exists(folder() / u8"\u6A21 100%s \u00E9"));
  const Checkpoint loaded = Open(pbk_load, name.c_str());
  BOOST_TEST(ErrnoOfSaving(name) == 0);
  BOOST_TEST(pbk_checkpoint_count(Open(pbk_load, name.c_str()).get()) == 0);
  BOOST_TEST(FilesInFolder() == 1);
}

BOOST_FIXTURE_TEST_CASE(every_system_gives_the_same_errno, ScratchFile) {
  BOOST_TEST(ErrnoOfSaving(folder().string()) == EISDIR);
  BOOST_TEST(ErrnoOfSaving((folder() / "missing" / "file").string()) == ENOENT);
  pbk_checkpoint* out = nullptr;
  const Error error(pbk_load(Context(), folder().string().c_str(), &out), pbk_error_destroy);
  BOOST_TEST(pbk_error_errno(error.get()) == EISDIR);
  BOOST_TEST(FilesInFolder() == 0);
}

BOOST_FIXTURE_TEST_CASE(an_open_file_that_is_cut_short_is_refused, ScratchFile) {
  const Tensor copy = Integers(kInt32, {1, 2});
  Save(path(), {kWeight}, {copy});
  const Checkpoint cut = Open(pbk_load_metadata, path());
  std::filesystem::resize_file(path(), std::filesystem::file_size(path()) - 1);
  Call call(Context());
  ExpectError(pbk_checkpoint_read(Context(), cut.get(), "weight", 6, call.Out(copy)), "shorter");
}

BOOST_FIXTURE_TEST_CASE(a_read_that_does_not_fit_writes_nothing, ScratchFile) {
  Save(path(), {kWeight}, {Integers(kInt32, {1, 2})});
  for (const auto load : {pbk_load, pbk_load_metadata}) {
    const Checkpoint checkpoint = Open(load, path());
    const auto read = [&](const char* name, const Tensor& destination) -> Op {
      return [&checkpoint, name, destination](Call& call) {
        return pbk_checkpoint_read(call.context(), checkpoint.get(), name, std::strlen(name),
                                   call.Out(destination));
      };
    };
    ExpectRefusal("checkpoint_read", "bias", read("bias", Output(kInt32, {2})));
    for (const Tensor& wrong : {Output(kInt32, {1, 2}), Output(kFloat32, {2}), Tensor(),
                                Output(kInt32, {2}).View({2}, {0})}) {
      ExpectRefusal("checkpoint_read", "destination", read("weight", wrong));
    }
  }
}

BOOST_FIXTURE_TEST_CASE(bad_arguments_of_a_save, ScratchFile) {
  const float number = 1;
  const DLTensor sound = pbk_host_tensor(&number, kDLFloat, 32, 0, nullptr);
  const DLTensor no_data = pbk_host_tensor(nullptr, kDLFloat, 32, 0, nullptr);
  int64_t vast_size = int64_t{1} << 60, zero = 0;
  DLTensor vast = pbk_host_tensor(&number, kDLFloat, 32, 1, &vast_size);
  vast.strides = &zero;
  const auto save = [&](pbk_text name, const DLTensor* tensor) {
    const pbk_text names[] = {kWeight, name};
    const DLTensor* tensors[] = {tensor, tensor};
    return pbk_save(Context(), path(), names, tensors, 2, nullptr, nullptr, 0);
  };
  ExpectError(save(kWeight, &sound), "\"weight\" is a duplicate");
  ExpectError(save({"\xC0\x80", 2}, &sound), "not valid UTF-8");
  ExpectError(save({nullptr, 1}, &sound), "names[1] is NULL");
  ExpectError(save({"b", SIZE_MAX}, &sound), "names[1] is too large");
  ExpectError(save({"b", 1}, nullptr), "\"weight\" is NULL");
  ExpectError(save({"b", 1}, &no_data), "its data is NULL");
  ExpectError(save({"b", 1}, &vast), "the checkpoint is too large");

  const pbk_text twice[] = {kWeight, kWeight};
  ExpectError(pbk_save(Context(), path(), nullptr, nullptr, 0, twice, twice, 2), "duplicate");
  ExpectError(pbk_save(Context(), path(), nullptr, nullptr, 0, twice, nullptr, 1),
              "values is NULL");
  ExpectError(pbk_save(Context(), path(), twice, nullptr, 1, nullptr, nullptr, 0),
              "tensors is NULL");
  ExpectError(pbk_save(Context(), nullptr, nullptr, nullptr, 0, nullptr, nullptr, 0),
              "path is NULL");
  ExpectError(pbk_save(nullptr, path(), nullptr, nullptr, 0, nullptr, nullptr, 0),
              "context is NULL");
  BOOST_TEST(FilesInFolder() == 0);
}

BOOST_FIXTURE_TEST_CASE(bad_arguments_of_a_load_and_of_its_handle, ScratchFile) {
  pbk_checkpoint* out = nullptr;
  pbk_error* missing = pbk_load(Context(), path(), &out);
  BOOST_TEST(pbk_error_errno(missing) == ENOENT);
  ExpectError(missing, path(), PBK_FILE_ERROR);
  ExpectError(pbk_load(Context(), nullptr, &out), "path is NULL");
  ExpectError(pbk_load(Context(), path(), nullptr), "out is NULL");
  ExpectError(pbk_load(nullptr, path(), &out), "context is NULL");
  ExpectError(pbk_load_bytes(Context(), nullptr, 8, &out), "data is NULL");
  BOOST_TEST(out == nullptr);

  Save(path(), {}, {});
  const Checkpoint empty = Open(pbk_load, path());
  pbk_text text{};
  ExpectError(pbk_checkpoint_name(empty.get(), 0, &text), "index is 0");
  ExpectError(pbk_checkpoint_metadata_key(empty.get(), -1, &text), "index is -1");
  ExpectError(pbk_checkpoint_metadata(empty.get(), "a", 1, &text), "no metadata \"a\"");
  ExpectError(pbk_checkpoint_name(nullptr, 0, &text), "checkpoint is NULL");
  BOOST_TEST(pbk_checkpoint_tensor(empty.get(), nullptr, 1) == nullptr);
  BOOST_TEST(pbk_checkpoint_tensor(nullptr, "a", 1) == nullptr);
  BOOST_TEST(pbk_checkpoint_count(nullptr) + pbk_checkpoint_metadata_count(nullptr) == 0);
  BOOST_TEST(pbk_error_errno(nullptr) == 0);
}

}  // namespace
}  // namespace pullback::test
