// Unequal runs of tiny rows as a list of byte shuffles, worked out once for all the lines.
#ifndef PULLBACK_CORE_CPU_REPEAT_INTERLEAVE_SHUFFLES_H_
#define PULLBACK_CORE_CPU_REPEAT_INTERLEAVE_SHUFFLES_H_

#include <cstdint>
#include <span>

#include "core/cpu/repeat_interleave/lines.h"

namespace pullback::cpu {

// Makes some bytes of a repeated line from one block of the compact line. The next shuffle of a
// list begins where these bytes end.
struct Shuffle {
  static constexpr int64_t kFromBytes = 16;
  static constexpr int64_t kMaxToBytes = 32;

  int32_t from;  // Byte offsets in the two lines.
  int32_t to;
  uint8_t indices[kMaxToBytes];
};

// Empty unless a list suits the lines and repays its making.
std::span<const Shuffle> PlanShuffles(Job& job, const Lines& lines);

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_REPEAT_INTERLEAVE_SHUFFLES_H_
