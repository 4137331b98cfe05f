// The real tile instructions. The tests link a model in place of this file.
#include "core/cpu/gemm/tiles.h"

#if defined(__x86_64__)

#include <cpuid.h>

#include <atomic>

#include "core/runtime/os/os.h"

namespace pullback::cpu {
namespace {

// In assembly, since GCC's intrinsics take a register only as a literal, and hide from the
// optimiser what memory they touch.
struct Amx {
  static void Configure(const TileShapes& shapes) { asm volatile("ldtilecfg %0" ::"m"(shapes)); }
  static void Release() { asm volatile("tilerelease"); }

  template <int kTile>
  static void Zero() {
    asm volatile("tilezero %%tmm%c0" ::"i"(kTile));
  }
  template <int kTile>
  static void Load(const float* from, int64_t pitch) {
    asm volatile("tileloadd (%1,%2,4), %%tmm%c0" ::"i"(kTile), "r"(from), "r"(pitch) : "memory");
  }
  template <int kTile>
  static void Stream(const float* from, int64_t pitch) {
    asm volatile("tileloaddt1 (%1,%2,4), %%tmm%c0" ::"i"(kTile), "r"(from), "r"(pitch) : "memory");
  }
  template <int kTile>
  static void Store(float* to, int64_t pitch) {
    asm volatile("tilestored %%tmm%c0, (%1,%2,4)" ::"i"(kTile), "r"(to), "r"(pitch) : "memory");
  }
  template <int kSums, int kA, int kB>
  static void MulAdd() {
    asm volatile("tdpbf16ps %%tmm%c2, %%tmm%c1, %%tmm%c0" ::"i"(kSums), "i"(kA), "i"(kB));
  }
};

bool HasTiles() {
  constexpr unsigned kTilesAndBFloat16 = 1U << 24 | 1U << 22;
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 &&
         (edx & kTilesAndBFloat16) == kTilesAndBFloat16;
}

// Not a static's guard, on which a child forked during the first request would wait for ever.
enum class Answer : uint8_t { kNotAsked, kGranted, kRefused };
std::atomic<Answer> answer = Answer::kNotAsked;

}  // namespace

const PairKernels* RequestTileKernels() {
  if (Answer before = answer; before == Answer::kNotAsked) {
    const bool is_granted = HasTiles() && os::RequestTiles();
    answer.compare_exchange_strong(before, is_granted ? Answer::kGranted : Answer::kRefused);
  }
  return answer == Answer::kGranted ? &kTileKernels<Amx> : nullptr;
}

}  // namespace pullback::cpu

#else

const pullback::cpu::PairKernels* pullback::cpu::RequestTileKernels() { return nullptr; }

#endif
