#ifndef PULLBACK_CORE_TENSOR_DTYPE_H_
#define PULLBACK_CORE_TENSOR_DTYPE_H_

#include <dlpack/dlpack.h>

#include <cstdint>
#include <string>

namespace pullback {

// A DLDataType that can be compared and asked questions.
struct DType {
  uint8_t code = 0;
  uint8_t bits = 0;
  uint16_t lanes = 1;

  static constexpr DType Of(DLDataType dl) { return {dl.code, dl.bits, dl.lanes}; }
  constexpr DLDataType dl() const { return {code, bits, lanes}; }
  constexpr int64_t size() const { return int64_t{bits} * lanes / 8; }
  constexpr bool operator==(const DType&) const = default;
};

inline constexpr DType kUint8{kDLUInt, 8};
inline constexpr DType kInt32{kDLInt, 32};
inline constexpr DType kInt64{kDLInt, 64};
inline constexpr DType kBool{kDLBool, 8};
inline constexpr DType kFloat16{kDLFloat, 16};
inline constexpr DType kBFloat16{kDLBfloat, 16};
inline constexpr DType kFloat32{kDLFloat, 32};
inline constexpr DType kFloat64{kDLFloat, 64};
inline constexpr DType kComplex64{kDLComplex, 64};
inline constexpr DType kComplex128{kDLComplex, 128};

constexpr bool IsHalf(DType dtype) { return dtype == kFloat16 || dtype == kBFloat16; }
constexpr bool IsFloat(DType dtype) {
  return dtype == kFloat32 || dtype == kFloat64 || IsHalf(dtype);
}
constexpr bool IsComplex(DType dtype) { return dtype == kComplex64 || dtype == kComplex128; }
constexpr bool IsInteger(DType dtype) {
  return (dtype.code == kDLInt || dtype.code == kDLUInt) && dtype.lanes == 1 &&
         (dtype.bits == 8 || dtype.bits == 16 || dtype.bits == 32 || dtype.bits == 64);
}

// The dtype that sums of `dtype` are kept in.
constexpr DType Widened(DType dtype) { return IsHalf(dtype) ? kFloat32 : dtype; }

// NumPy's name for it.
void Append(std::string& text, DType dtype);

}  // namespace pullback

#endif  // PULLBACK_CORE_TENSOR_DTYPE_H_
