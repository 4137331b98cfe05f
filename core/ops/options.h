#ifndef PULLBACK_CORE_OPS_OPTIONS_H_
#define PULLBACK_CORE_OPS_OPTIONS_H_

#include <cstddef>
#include <cstring>

#include "core/tensor/error.h"

namespace pullback {

// The caller's option struct, or `defaults` for NULL. It may come from a newer header than ours,
// as long as it leaves at zero the fields that we do not know.
template <class Options>
Options ReadOptions(const Options* options, const Options& defaults) {
  if (options == nullptr) return defaults;
  constexpr size_t kMaxSize = 4096;
  const size_t known = defaults.struct_size;
  Require(options->struct_size >= known && options->struct_size <= kMaxSize,
          "options.struct_size is ", options->struct_size, ", expected ", known,
          ": start from the _INIT macro");
  for (size_t i = known; i < options->struct_size; ++i) {
    Require(reinterpret_cast<const unsigned char*>(options)[i] == 0, "options.struct_size is ",
            options->struct_size, " and byte ", i, " is set, but this release knows only ", known,
            " bytes");
  }
  Options result = defaults;
  std::memcpy(&result, options, known);
  return result;
}

}  // namespace pullback

#endif  // PULLBACK_CORE_OPS_OPTIONS_H_
