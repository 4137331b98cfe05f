// Turns Java's arrays into the arguments of the C API, and back.
//
// A tensor is a long[]: address, device type, device index, dtype code, bits, lanes, then its sizes
// and as many strides. A spec is a tensor with no address. Several tensors come packed in one
// array, each after its count of words, which is 0 for null. Layout.java is the other side of this.
// The Java layer has checked every length, and keeps the memory alive during the call.
#ifndef PULLBACK_BINDINGS_JAVA_NATIVE_ARGUMENTS_H_
#define PULLBACK_BINDINGS_JAVA_NATIVE_ARGUMENTS_H_

#include <jni.h>
#include <pullback/pullback.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <type_traits>
#include <vector>

namespace pullback::java {

inline constexpr int kHeaderWords = 6;
inline constexpr int kMaxTensorWords = kHeaderWords + 2 * PBK_MAX_RANK;
using TensorWords = std::array<int64_t, kMaxTensorWords>;

// On macOS the two are distinct types of one size.
inline jlong* AsJlongs(int64_t* words) { return reinterpret_cast<jlong*>(words); }

// Null, with an exception pending, if the heap is full.
jlongArray Describe(JNIEnv* env, const DLTensor& tensor);

// From what DataType.packed() returns.
DLDataType UnpackDataType(jint packed);

// Sets the only element of `result`.
void Store(JNIEnv* env, jlongArray result, jlong value);

// The field of `object` whose name is `c_name` in camel case. Null, with an exception pending, if
// there is none of that JNI type.
jfieldID FindField(JNIEnv* env, jobject object, std::string_view c_name, const char* type);

// Sets `field` from its namesake in a Java object.
template <class Value, class Field>
bool TakeOption(JNIEnv* env, jobject options, std::string_view name, Field* field) {
  const auto take = [&](const char* type, auto store) {
    jfieldID id = FindField(env, options, name, type);
    if (id != nullptr) store(id);
    return id != nullptr;
  };
  if constexpr (std::is_same_v<Value, bool>) {
    return take("Z", [&](auto id) { *field = env->GetBooleanField(options, id); });
  } else if constexpr (std::is_same_v<Value, int32_t>) {
    return take("I", [&](auto id) { *field = env->GetIntField(options, id); });
  } else if constexpr (std::is_same_v<Value, int64_t> || std::is_same_v<Value, uint64_t>) {
    return take("J", [&](auto id) { *field = env->GetLongField(options, id); });
  } else if constexpr (std::is_same_v<Value, DLDataType>) {
    return take("I", [&](auto id) { *field = UnpackDataType(env->GetIntField(options, id)); });
  } else if constexpr (std::is_same_v<Value, double[2]>) {
    return take("[D", [&](auto id) {
      auto* pair = static_cast<jdoubleArray>(env->GetObjectField(options, id));
      env->GetDoubleArrayRegion(pair, 0, 2, *field);
    });
  } else if constexpr (std::is_same_v<Value, pbk_sizes>) {
    return take("[J", [&](auto id) {  // The library refuses a count that has no room.
      auto* sizes = static_cast<jlongArray>(env->GetObjectField(options, id));
      field->count = env->GetArrayLength(sizes);
      env->GetLongArrayRegion(sizes, 0, std::min(field->count, std::size(field->values)),
                              AsJlongs(field->values));
    });
  } else {
    static_assert(std::is_same_v<Value, double>);
    return take("D", [&](auto id) { *field = env->GetDoubleField(options, id); });
  }
}

// Each Take returns a pointer into its holder.

class TensorArgument {
 public:
  const DLTensor* Take(JNIEnv* env, jlongArray array);

 private:
  TensorWords words_;
  DLTensor tensor_;
};

// The number of tensors, then the tensors, packed.
class TensorList {
 public:
  const DLTensor* const* Take(JNIEnv* env, jlongArray array);
  size_t size() const { return pointers_.size(); }

 private:
  std::vector<int64_t> words_;
  std::vector<DLTensor> tensors_;
  std::vector<const DLTensor*> pointers_;
};

class IntegerList {
 public:
  const int64_t* Take(JNIEnv* env, jlongArray array);
  size_t size() const { return values_.size(); }

 private:
  std::vector<int64_t> values_;
};

class SpecArgument {
 public:
  const pbk_tensor_spec* Take(JNIEnv* env, jlongArray array);

 private:
  pbk_tensor_spec spec_;
};

// Room for as many specs as `arrays` has elements, which Store then replaces.
class SpecList {
 public:
  pbk_tensor_spec* Take(JNIEnv* env, jobjectArray arrays);
  bool Store(JNIEnv* env, jobjectArray arrays);
  size_t size() const { return specs_.size(); }

 private:
  std::vector<pbk_tensor_spec> specs_;
};

// An option struct comes as its fields after struct_size, in the header's order.

class ContextOptions {
 public:
  const pbk_context_options* Take(JNIEnv* env, jlongArray array);

 private:
  pbk_context_options options_ = PBK_CONTEXT_OPTIONS_INIT;
};

// The numbers, then the tensors, packed.
class LstmOptions {
 public:
  const pbk_lstm_options* Take(JNIEnv* env, jlongArray array);

 private:
  static constexpr int kNumbers = 7, kTensors = 3;

  pbk_lstm_options options_ = PBK_LSTM_OPTIONS_INIT;
  std::array<int64_t, kNumbers + kTensors * (1 + kMaxTensorWords)> words_;
  DLTensor batch_sizes_, lengths_, resets_;
};

class LstmInitOptions {
 public:
  const pbk_lstm_init_options* Take(JNIEnv* env, jlongArray array);

 private:
  pbk_lstm_init_options options_ = PBK_LSTM_INIT_OPTIONS_INIT;
};

}  // namespace pullback::java

#endif  // PULLBACK_BINDINGS_JAVA_NATIVE_ARGUMENTS_H_
