// Exports a C++ function under CANN's name for it.
#ifndef PULLBACK_TESTS_CANN_CORE_EXPORT_H_
#define PULLBACK_TESTS_CANN_CORE_EXPORT_H_

#include <type_traits>

#include "tests/cann/core/call.h"
#include "tests/cann/core/pose.h"

namespace pullback::cann {

// A function of no result returns its status. Any other returns null when it fails.
template <const char* kName, OnInjection kOnInjection, auto kFunction>
struct Entry;

template <const char* kName, OnInjection kOnInjection, class Result, class... Arguments,
          Result (*kFunction)(Arguments...)>
struct Entry<kName, kOnInjection, kFunction> {
  static auto Run(Arguments... arguments) {
    if constexpr (std::is_void_v<Result>) {
      return Call(kName, kOnInjection, [&] { kFunction(arguments...); });
    } else {
      Result result = nullptr;
      Call(kName, kOnInjection, [&] { result = kFunction(arguments...); });
      return result;
    }
  }
};

using AnyFunction = void (*)();

}  // namespace pullback::cann

// An indirect function is the one way to give a C name to a template's instance. The last argument
// may use kName.
#define CANN_SYMBOL(symbol, ...)                                       \
  extern "C" AnyFunction resolve_##symbol() {                          \
    [[maybe_unused]] static constexpr char kName[] = #symbol;          \
    return reinterpret_cast<AnyFunction>(&__VA_ARGS__);                \
  }                                                                    \
  [[gnu::constructor]] static void offer_##symbol() {                  \
    HideIfMissing(#symbol, reinterpret_cast<void*>(resolve_##symbol)); \
  }                                                                    \
  extern "C" [[gnu::visibility("default"), gnu::ifunc("resolve_" #symbol)]] void symbol()

#define CANN_EXPORT(symbol, ...) \
  CANN_SYMBOL(symbol, Entry<kName, OnInjection::kSkip, __VA_ARGS__>::Run)
// For calls that release or wait: if they did not, no caller could avoid a leak.
#define CANN_EXPORT_CLEANUP(symbol, ...) \
  CANN_SYMBOL(symbol, Entry<kName, OnInjection::kRun, __VA_ARGS__>::Run)

#endif  // PULLBACK_TESTS_CANN_CORE_EXPORT_H_
