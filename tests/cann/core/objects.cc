#include "tests/cann/core/objects.h"

#include <unordered_map>

namespace pullback::cann {
namespace {

std::unordered_map<void*, Object>& TheObjects() {
  static auto* const objects = new std::unordered_map<void*, Object>;
  return *objects;
}

}  // namespace

void* AddObject(Object object) {
  Count(CANN_LIVE_OBJECTS);
  return TheObjects().emplace(NewHandle(), std::move(object)).first->first;
}

Object& FindObject(void* handle) {
  Require(handle != nullptr, "a required argument is null", kNullArgument);
  const auto found = TheObjects().find(handle);
  Require(found != TheObjects().end(), "the handle was destroyed or used up already");
  return found->second;
}

void RemoveObject(void* handle) {
  Count(CANN_LIVE_OBJECTS, -static_cast<int64_t>(TheObjects().erase(handle)));
}

}  // namespace pullback::cann
