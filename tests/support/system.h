// What the harness asks of the operating system.
#ifndef PULLBACK_TESTS_SUPPORT_SYSTEM_H_
#define PULLBACK_TESTS_SUPPORT_SYSTEM_H_

#include <cstdint>
#include <memory>

namespace pullback::test {

#ifdef _WIN32
inline constexpr bool kOnWindows = true;
#else
inline constexpr bool kOnWindows = false;
#endif

int64_t PageSize();

// Whole pages, between two that fault.
std::shared_ptr<uint8_t> MapFenced(int64_t bytes);

// Unsets it for NULL.
void SetVariable(const char* name, const char* value);

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_SUPPORT_SYSTEM_H_
