// Calls the stand-in as a library would: by dlopen and dlsym.
#ifndef PULLBACK_TESTS_CANN_SUITE_CLIENT_H_
#define PULLBACK_TESTS_CANN_SUITE_CLIENT_H_

#include <boost/test/unit_test.hpp>
#include <string>
#include <vector>

#include "tests/cann/control.h"
#include "tests/cann/core/acl.h"
#include "tests/reference/array.h"

namespace pullback::cann {

using reference::Shape;
using Floats = std::vector<float>;

// Null if no library has it.
void* Symbol(const std::string& name);

// The arguments must have the types of the function's parameters.
template <class Result = int32_t, class... Arguments>
Result Acl(const std::string& name, Arguments... arguments) {
  void* function = Symbol(name);
  BOOST_TEST_REQUIRE(function != nullptr, name);
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

// Expects a violation that mentions `words`, and takes it.
void ExpectViolation(const std::string& words);
void ExpectRefusal(int32_t status, Status expected, const std::string& words);

// A test's device, stream, memory and descriptors. It must end with no violation untaken.
struct Client {
  Client();
  ~Client();

  void* Memory(size_t size);
  template <class Element = float>
  void* Upload(const std::vector<Element>& values) {
    void* memory = Memory(values.size() * sizeof(Element));
    cann_write(memory, values.data(), values.size() * sizeof(Element));
    return memory;
  }
  static Floats Download(const void* memory, size_t count);
  int32_t Synchronise() const { return Acl("aclrtSynchronizeStream", stream); }

  // The format is the one for the rank, unless `is_nd`.
  void* Tensor(void* memory, const Shape& shape, DType dtype = kFloat32, bool is_nd = false);
  void* Filled(const Shape& shape, float value);
  void* List(const std::vector<void*>& tensors);
  void* Integers(const Shape& values);

  template <class... Arguments>
  int32_t Plan(const std::string& op, Arguments... arguments) {
    return Acl(op + "GetWorkspaceSize", arguments..., &workspace_size, &executor);
  }
  int32_t Launch(const std::string& op, void* workspace) const {
    return Acl(op, workspace, workspace_size, executor, stream);
  }
  // Both phases, and a synchronisation. Returns the first status that is not success.
  template <class... Arguments>
  int32_t Run(const std::string& op, Arguments... arguments) {
    if (const int32_t status = Plan(op, arguments...)) return status;
    if (const int32_t status = Launch(op, Memory(workspace_size))) return status;
    return Synchronise();
  }

  void* stream;
  void* executor = nullptr;
  uint64_t workspace_size = 0;
  std::vector<void*> allocations;
  std::vector<std::pair<const char*, void*>> objects;  // Each with the call that destroys it.
};

}  // namespace pullback::cann

#endif  // PULLBACK_TESTS_CANN_SUITE_CLIENT_H_
