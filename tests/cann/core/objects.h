// The objects behind aclnn's handles.
#ifndef PULLBACK_TESTS_CANN_CORE_OBJECTS_H_
#define PULLBACK_TESTS_CANN_CORE_OBJECTS_H_

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "tests/cann/core/call.h"
#include "tests/cann/core/tensor.h"

namespace pullback::cann {

// It holds no memory: its storage is looked up when an operator takes it.
struct TensorDescriptor {
  Tensor view;
  const void* data;
  int64_t storage_bytes;
  bool is_in_list = false;
};

struct ListDescriptor {
  std::vector<void*> tensors;
};

struct Scalar {
  DType dtype;
  double value;
};

using BoolArray = std::vector<bool>;

// What an operator does when its stream gets to it, and a note for the log of launches.
struct Work {
  std::function<void()> run;
  std::string note;
};

struct Executor {
  std::string op;
  Work work;
  std::vector<void*> handles;
  std::vector<Tensor> tensors;
  uint64_t workspace_size = 0;
};

using Object = std::variant<TensorDescriptor, ListDescriptor, Shape, BoolArray, Scalar, Executor>;

void* AddObject(Object object);
Object& FindObject(void* handle);
void RemoveObject(void* handle);

template <class Kind>
Kind& Find(void* handle) {
  Kind* object = std::get_if<Kind>(&FindObject(handle));
  Require(object != nullptr, "the handle is of another kind");
  return *object;
}

}  // namespace pullback::cann

#endif  // PULLBACK_TESTS_CANN_CORE_OBJECTS_H_
