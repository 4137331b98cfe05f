#include "core/runtime/thread_count.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <string_view>

#include "core/runtime/os/os.h"
#include "core/runtime/thread_pool.h"
#include "core/tensor/error.h"

namespace pullback {

int32_t DefaultThreadCount() {
  const char* setting = std::getenv("PULLBACK_NUM_THREADS");
  const std::string_view text = setting != nullptr ? setting : "";
  if (text.empty())
    return static_cast<int32_t>(std::clamp<int64_t>(os::CpuCount(), 1, kMaxThreads));
  int32_t threads = 0;
  const bool is_number = *std::from_chars(setting, setting + text.size(), threads).ptr == '\0';
  Require(is_number && threads >= 1 && threads <= kMaxThreads, "PULLBACK_NUM_THREADS is \"", text,
          "\", expected a number from 1 to ", kMaxThreads);
  return threads;
}

}  // namespace pullback
