// The C++ types behind the four float dtypes.
#ifndef PULLBACK_CORE_CPU_FLOAT_TYPES_H_
#define PULLBACK_CORE_CPU_FLOAT_TYPES_H_

#include <hwy/base.h>

#include <type_traits>

#include "core/tensor/dtype.h"

namespace pullback::cpu {

using Float16 = hwy::float16_t;
using BFloat16 = hwy::bfloat16_t;

// The type that arithmetic on Stored runs in.
template <class Stored>
using Wide = std::conditional_t<std::is_same_v<Stored, double>, double, float>;

template <class T>
inline constexpr DType kDTypeOf = std::is_same_v<T, double>    ? kFloat64
                                  : std::is_same_v<T, float>   ? kFloat32
                                  : std::is_same_v<T, Float16> ? kFloat16
                                                               : kBFloat16;

// Returns visit.template operator()<Stored>() for the type of a float dtype:
//   VisitFloat(dtype, [&]<class Stored>() { return PULLBACK_DISPATCH(isa, Kernel<Stored>); })
template <class Visit>
decltype(auto) VisitFloat(DType dtype, const Visit& visit) {
  if (dtype == kFloat32) return visit.template operator()<float>();
  if (dtype == kFloat64) return visit.template operator()<double>();
  if (dtype == kFloat16) return visit.template operator()<Float16>();
  return visit.template operator()<BFloat16>();
}

// Likewise, for the type that its arithmetic runs in.
template <class Visit>
decltype(auto) VisitWide(DType dtype, const Visit& visit) {
  if (dtype == kFloat64) return visit.template operator()<double>();
  return visit.template operator()<float>();
}

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_FLOAT_TYPES_H_
