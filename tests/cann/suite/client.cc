#include "tests/cann/suite/client.h"

#include <dlfcn.h>

#include <algorithm>

namespace pullback::cann {

void* Symbol(const std::string& name) {
  for (const char* file : {"libacl_rt.so", "libnnopbase.so", "libopapi_nn.so", "libopapi_math.so",
                           "libascendcl.so", "libopapi.so"}) {
    void* library = dlopen(file, RTLD_LAZY);
    if (library == nullptr) continue;
    if (void* function = dlsym(library, name.c_str())) return function;
  }
  return nullptr;
}

void ExpectViolation(const std::string& words) {
  const std::string violations = cann_take_violations();
  BOOST_TEST(violations.find(words) != std::string::npos,
             "no '" << words << "' in: " << violations);
}

void ExpectRefusal(int32_t status, Status expected, const std::string& words) {
  BOOST_TEST(status == expected, words << ": status " << status);
  ExpectViolation(words);
}

Client::Client() : stream(cann_create_stream(0)) {
  Acl("aclInit", nullptr);
  cann_set_thread_device(0);
  cann_take_launches();
}

Client::~Client() {
  cann_destroy_stream(stream);
  for (const auto& [destroy, object] : objects) Acl(destroy, object);
  for (void* memory : allocations) cann_free(memory);
  BOOST_TEST(cann_take_violations() == "");
  for (const cann_counter live : {CANN_LIVE_OBJECTS, CANN_LIVE_ALLOCATIONS, CANN_LIVE_BYTES,
                                  CANN_LIVE_STREAMS, CANN_LIVE_EVENTS, CANN_QUEUED_WORK}) {
    BOOST_TEST(cann_count(live) == 0, "counter " << live);
  }
}

void* Client::Memory(size_t size) { return allocations.emplace_back(cann_allocate(0, size)); }

Floats Client::Download(const void* memory, size_t count) {
  Floats values(count);
  cann_read(values.data(), memory, count * sizeof(float));
  return values;
}

void* Client::Tensor(void* memory, const Shape& shape, DType dtype, bool is_nd) {
  const int64_t count = reference::ElementCount(shape);
  const Format format = shape.size() == 3 && !is_nd ? kNcl : kNd;
  void* tensor = Acl<void*>("aclCreateTensor", shape.data(), shape.size(), dtype, nullptr,
                            int64_t{0}, format, &count, uint64_t{1}, memory);
  return objects.emplace_back("aclDestroyTensor", tensor).second;
}

void* Client::Filled(const Shape& shape, float value) {
  return Tensor(Upload(Floats(reference::ElementCount(shape), value)), shape);
}

void* Client::List(const std::vector<void*>& tensors) {
  std::erase_if(objects,
                [&](const auto& owned) { return std::ranges::count(tensors, owned.second) > 0; });
  void* list = Acl<void*>("aclCreateTensorList", tensors.data(), tensors.size());
  return objects.emplace_back("aclDestroyTensorList", list).second;
}

void* Client::Integers(const Shape& values) {
  void* array = Acl<void*>("aclCreateIntArray", values.data(), values.size());
  return objects.emplace_back("aclDestroyIntArray", array).second;
}

}  // namespace pullback::cann
