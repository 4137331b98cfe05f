// Dtypes, and conversions to and from double that share no code with the library's.
#ifndef PULLBACK_TESTS_SUPPORT_DTYPE_H_
#define PULLBACK_TESTS_SUPPORT_DTYPE_H_

#include <dlpack/dlpack.h>

#include <array>
#include <cstdint>
#include <string>

inline bool operator==(DLDataType a, DLDataType b) {
  return a.code == b.code && a.bits == b.bits && a.lanes == b.lanes;
}

namespace pullback::test {

inline constexpr DLDataType kFloat16{kDLFloat, 16, 1};
inline constexpr DLDataType kBFloat16{kDLBfloat, 16, 1};
inline constexpr DLDataType kFloat32{kDLFloat, 32, 1};
inline constexpr DLDataType kFloat64{kDLFloat, 64, 1};
inline constexpr DLDataType kComplex64{kDLComplex, 64, 1};
inline constexpr DLDataType kComplex128{kDLComplex, 128, 1};
inline constexpr DLDataType kInt8{kDLInt, 8, 1};
inline constexpr DLDataType kInt16{kDLInt, 16, 1};
inline constexpr DLDataType kInt32{kDLInt, 32, 1};
inline constexpr DLDataType kInt64{kDLInt, 64, 1};
inline constexpr DLDataType kUInt8{kDLUInt, 8, 1};
inline constexpr DLDataType kBool{kDLBool, 8, 1};

inline constexpr std::array kFloatDTypes{kFloat32, kFloat64, kFloat16, kBFloat16};
inline constexpr std::array kAllDTypes{kFloat32,   kFloat64,    kFloat16, kBFloat16,
                                       kComplex64, kComplex128, kInt8,    kInt16,
                                       kInt32,     kInt64,      kUInt8,   kBool};

std::string ToString(DLDataType dtype);
inline int64_t ElementSize(DLDataType dtype) { return dtype.bits / 8; }
inline bool IsComplex(DLDataType dtype) { return dtype.code == kDLComplex; }

// The dtype of each half of a complex number; any other dtype is its own.
DLDataType PartDType(DLDataType dtype);
// The real dtype that sums of this dtype are kept in: float32 or float64.
DLDataType AccumulatorDType(DLDataType dtype);

// The gap between 1 and the next number, and the smallest positive number. Both 0 for integers.
double Epsilon(DLDataType dtype);
double SmallestSubnormal(DLDataType dtype);

// One real element. Floats round to nearest even, and int64 saturates, so 0x1p63 is its maximum.
void Encode(DLDataType dtype, double value, uint8_t* element);
double Decode(DLDataType dtype, const uint8_t* element);
// The nearest value that the dtype holds.
double Round(DLDataType dtype, double value);

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_SUPPORT_DTYPE_H_
