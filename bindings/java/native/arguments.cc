#include "arguments.h"

#include <algorithm>
#include <bit>

namespace pullback::java {
namespace {

template <size_t kCount>
std::array<jlong, kCount> Fields(JNIEnv* env, jlongArray array) {
  std::array<jlong, kCount> fields{};
  env->GetLongArrayRegion(array, 0, kCount, fields.data());
  return fields;
}

DLDataType DataType(jlong code, jlong bits, jlong lanes) {
  return {static_cast<uint8_t>(code), static_cast<uint8_t>(bits), static_cast<uint16_t>(lanes)};
}

// Its shape and strides stay in `words`.
DLTensor TensorOver(int64_t* words, int64_t count) {
  const auto rank = static_cast<int32_t>((count - kHeaderWords) / 2);
  return {.data = std::bit_cast<void*>(words[0]),
          .device = {static_cast<DLDeviceType>(words[1]), static_cast<int32_t>(words[2])},
          .ndim = rank,
          .dtype = DataType(words[3], words[4], words[5]),
          .shape = words + kHeaderWords,
          .strides = words + kHeaderWords + rank,
          .byte_offset = 0};
}

// Returns `tensor`, set to the packed one at `next`, or else null. Moves `next` past it.
const DLTensor* Unpack(int64_t*& next, DLTensor& tensor) {
  const int64_t count = *next++;
  if (count == 0) return nullptr;
  tensor = TensorOver(next, count);
  next += count;
  return &tensor;
}

}  // namespace

jlongArray Describe(JNIEnv* env, const DLTensor& tensor) {
  TensorWords words = {
      std::bit_cast<int64_t>(tensor.data) + static_cast<int64_t>(tensor.byte_offset),
      tensor.device.device_type,
      tensor.device.device_id,
      tensor.dtype.code,
      tensor.dtype.bits,
      tensor.dtype.lanes};
  int64_t* strides = std::copy_n(tensor.shape, tensor.ndim, words.data() + kHeaderWords);
  std::copy_n(tensor.strides, tensor.ndim, strides);
  const jsize count = kHeaderWords + 2 * tensor.ndim;
  jlongArray array = env->NewLongArray(count);
  if (array != nullptr) env->SetLongArrayRegion(array, 0, count, AsJlongs(words.data()));
  return array;
}

DLDataType UnpackDataType(jint packed) { return DataType(packed, packed >> 8, packed >> 16); }

void Store(JNIEnv* env, jlongArray result, jlong value) {
  env->SetLongArrayRegion(result, 0, 1, &value);
}

jfieldID FindField(JNIEnv* env, jobject object, std::string_view c_name, const char* type) {
  std::array<char, 64> name{};
  for (size_t from = 0, to = 0; from < c_name.size() && to + 1 < name.size(); ++from) {
    name[to++] = c_name[from] == '_' ? static_cast<char>(c_name[++from] - 'a' + 'A') : c_name[from];
  }
  jclass owner = env->GetObjectClass(object);
  jfieldID id = env->GetFieldID(owner, name.data(), type);
  env->DeleteLocalRef(owner);
  return id;
}

const DLTensor* TensorArgument::Take(JNIEnv* env, jlongArray array) {
  if (array == nullptr) return nullptr;
  const jsize count = env->GetArrayLength(array);
  env->GetLongArrayRegion(array, 0, count, AsJlongs(words_.data()));
  tensor_ = TensorOver(words_.data(), count);
  return &tensor_;
}

const DLTensor* const* TensorList::Take(JNIEnv* env, jlongArray array) {
  if (array == nullptr) return nullptr;
  const jsize count = env->GetArrayLength(array);
  words_.resize(count);
  env->GetLongArrayRegion(array, 0, count, AsJlongs(words_.data()));
  tensors_.resize(words_[0]);
  pointers_.reserve(tensors_.size());
  int64_t* next = words_.data() + 1;
  for (DLTensor& tensor : tensors_) pointers_.push_back(Unpack(next, tensor));
  return pointers_.data();
}

const int64_t* IntegerList::Take(JNIEnv* env, jlongArray array) {
  const jsize count = env->GetArrayLength(array);
  values_.resize(count);
  env->GetLongArrayRegion(array, 0, count, AsJlongs(values_.data()));
  return values_.data();
}

const pbk_tensor_spec* SpecArgument::Take(JNIEnv* env, jlongArray array) {
  TensorArgument holder;
  const DLTensor& tensor = *holder.Take(env, array);
  spec_ = {tensor.device, tensor.dtype, tensor.ndim, {}, {}};
  std::copy_n(tensor.shape, tensor.ndim, spec_.shape);
  std::copy_n(tensor.strides, tensor.ndim, spec_.strides);
  return &spec_;
}

pbk_tensor_spec* SpecList::Take(JNIEnv* env, jobjectArray arrays) {
  specs_.resize(env->GetArrayLength(arrays));
  return specs_.data();
}

bool SpecList::Store(JNIEnv* env, jobjectArray arrays) {
  for (jsize index = 0; pbk_tensor_spec& spec : specs_) {
    jlongArray array =
        Describe(env, {nullptr, spec.device, spec.ndim, spec.dtype, spec.shape, spec.strides, 0});
    if (array == nullptr) return false;
    env->SetObjectArrayElement(arrays, index++, array);
    env->DeleteLocalRef(array);
  }
  return true;
}

const pbk_context_options* ContextOptions::Take(JNIEnv* env, jlongArray array) {
  const auto [threads, fallback, device, stream, parallel_for, data] = Fields<6>(env, array);
  options_.threads = static_cast<int32_t>(threads);
  options_.fallback = static_cast<int32_t>(fallback);
  options_.npu_device = static_cast<int32_t>(device);
  options_.npu_stream = std::bit_cast<void*>(stream);
  options_.parallel_for = std::bit_cast<pbk_parallel_for>(parallel_for);
  options_.parallel_for_data = std::bit_cast<void*>(data);
  return &options_;
}

const pbk_lstm_options* LstmOptions::Take(JNIEnv* env, jlongArray array) {
  env->GetLongArrayRegion(array, 0, env->GetArrayLength(array), AsJlongs(words_.data()));
  std::array<int64_t, kNumbers> numbers;
  std::copy_n(words_.data(), kNumbers, numbers.data());
  const auto [layers, bidirectional, batch_first, train, dropout, has_seed, seed] = numbers;
  options_.num_layers = static_cast<int32_t>(layers);
  options_.bidirectional = static_cast<int32_t>(bidirectional);
  options_.batch_first = static_cast<int32_t>(batch_first);
  options_.train = static_cast<int32_t>(train);
  options_.dropout = std::bit_cast<double>(dropout);
  options_.has_seed = static_cast<int32_t>(has_seed);
  options_.seed = static_cast<uint64_t>(seed);
  int64_t* next = words_.data() + kNumbers;
  options_.batch_sizes = Unpack(next, batch_sizes_);
  options_.lengths = Unpack(next, lengths_);
  options_.resets = Unpack(next, resets_);
  return &options_;
}

const pbk_lstm_init_options* LstmInitOptions::Take(JNIEnv* env, jlongArray array) {
  const auto [layers, bias, bidirectional, code, bits, lanes, proj_size, seed] =
      Fields<8>(env, array);
  options_.num_layers = static_cast<int32_t>(layers);
  options_.bias = static_cast<int32_t>(bias);
  options_.bidirectional = static_cast<int32_t>(bidirectional);
  options_.dtype = DataType(code, bits, lanes);
  options_.proj_size = proj_size;
  options_.seed = static_cast<uint64_t>(seed);
  return &options_;
}

}  // namespace pullback::java
