// How the core refuses a call. The guard in capi turns what is thrown here into a pbk_error.
#ifndef PULLBACK_CORE_TENSOR_ERROR_H_
#define PULLBACK_CORE_TENSOR_ERROR_H_

#include <pullback/pullback.h>

#include <concepts>
#include <stdexcept>
#include <string>
#include <string_view>

namespace pullback {

class Error : public std::runtime_error {
 public:
  Error(pbk_code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  pbk_code code() const { return code_; }

 private:
  pbk_code code_;
};

// A type joins messages by overloading Append beside its definition.
inline void Append(std::string& text, std::string_view part) { text += part; }
void Append(std::string& text, double number);
template <std::integral Integer>
void Append(std::string& text, Integer number) {
  text += std::to_string(number);
}

template <class... Parts>
std::string Concat(const Parts&... parts) {
  std::string text;
  (Append(text, parts), ...);
  return text;
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void Fail(pbk_code code, const Parts&... parts) {
  throw Error(code, Concat(parts...));
}

// Refuses a bad argument. The message is built only on failure; the guard adds the op's name.
template <class... Parts>
inline void Require(bool condition, const Parts&... parts) {
  if (!condition) [[unlikely]] {
    Fail(PBK_INVALID_ARGUMENT, parts...);
  }
}

// An argument as the header calls it: "grad", or "params[2]".
struct Name {
  Name() = default;
  Name(const char* text, int64_t index = -1) : text(text), index(index) {}  // NOLINT: implicit
  const char* text = "tensor";
  int64_t index = -1;
};
void Append(std::string& text, Name name);

}  // namespace pullback

#endif  // PULLBACK_CORE_TENSOR_ERROR_H_
