// Loads and stores that widen from, and round to, the stored type, and that serve the body of a
// loop and its tail alike:
//
//   ForEachVector(d, n, [&](int64_t i, auto lanes) HWY_ATTR {
//     Write(hn::Neg(Read(d, x + i, lanes)), d, y + i, lanes);
//   });
#if defined(PULLBACK_CORE_CPU_VECTORS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef PULLBACK_CORE_CPU_VECTORS_INL_H_
#undef PULLBACK_CORE_CPU_VECTORS_INL_H_
#else
#define PULLBACK_CORE_CPU_VECTORS_INL_H_
#endif

#include <hwy/highway.h>

#include <cstdint>
#include <type_traits>

#include "core/cpu/float_types.h"

HWY_BEFORE_NAMESPACE();
namespace pullback::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
inline constexpr int64_t kLanes = HWY_MAX_BYTES / sizeof(T);

// How much of a vector is in memory.
struct AllLanes {};
struct FirstLanes {
  int64_t count;
};

template <class D, class Body>
HWY_INLINE void ForEachVector(D d, int64_t n, const Body& body) {
  constexpr int64_t kStep = hn::MaxLanes(d);
  int64_t i = 0;
  for (; i + kStep <= n; i += kStep) body(i, AllLanes{});
  if (i < n) body(i, FirstLanes{n - i});
}

template <class D, class V>
HWY_INLINE hn::Vec<D> Widen(D d, V stored) {
  if constexpr (std::is_same_v<hn::TFromV<V>, hn::TFromD<D>>) {
    return stored;
  } else if constexpr (std::is_same_v<hn::TFromV<V>, Float16> && HWY_TARGET == HWY_SSE2) {
    // Highway's emulation reads infinity and NaN as numbers of 65536 and more.
    const auto wide = hn::PromoteTo(d, stored);
    const auto special = hn::Ge(hn::Abs(wide), hn::Set(d, 65536.0F));
    return hn::Or(wide, hn::IfThenElseZero(special, hn::Inf(d)));
  } else {
    return hn::PromoteTo(d, stored);
  }
}

// Rounds to nearest, ties to even.
template <class Stored, class V>
HWY_INLINE auto Narrow(V wide) {
  if constexpr (std::is_same_v<Stored, hn::TFromV<V>>) {
    return wide;
  } else {
    return hn::DemoteTo(hn::Rebind<Stored, hn::DFromV<V>>(), wide);
  }
}

template <class D, class Stored>
HWY_INLINE hn::Vec<D> Read(D d, const Stored* from, AllLanes /*lanes*/ = {}) {
  return Widen(d, hn::LoadU(hn::Rebind<Stored, D>(), from));
}

// The other lanes are 0, and their memory is not touched.
template <class D, class Stored>
HWY_INLINE hn::Vec<D> Read(D d, const Stored* from, FirstLanes lanes) {
  if constexpr (sizeof(Stored) == 2) {  // Not every target has partial loads of 16-bit floats.
    const auto bits =
        hn::LoadN(hn::Rebind<uint16_t, D>(), reinterpret_cast<const uint16_t*>(from), lanes.count);
    return Widen(d, hn::BitCast(hn::Rebind<Stored, D>(), bits));
  } else {
    return Widen(d, hn::LoadN(hn::Rebind<Stored, D>(), from, lanes.count));
  }
}

template <class D, class Stored>
HWY_INLINE void Write(hn::Vec<D> v, D /*d*/, Stored* to, AllLanes /*lanes*/ = {}) {
  hn::StoreU(Narrow<Stored>(v), hn::Rebind<Stored, D>(), to);
}

template <class D, class Stored>
HWY_INLINE void Write(hn::Vec<D> v, D /*d*/, Stored* to, FirstLanes lanes) {
  if constexpr (sizeof(Stored) == 2) {
    const hn::Rebind<uint16_t, D> d16;
    hn::StoreN(hn::BitCast(d16, Narrow<Stored>(v)), d16, reinterpret_cast<uint16_t*>(to),
               lanes.count);
  } else {
    hn::StoreN(Narrow<Stored>(v), hn::Rebind<Stored, D>(), to, lanes.count);
  }
}

}  // namespace pullback::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // PULLBACK_CORE_CPU_VECTORS_INL_H_
