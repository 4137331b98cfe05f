#include "tests/support/dtype.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace pullback::test {
namespace {

// An IEEE 754 binary format: a sign, an exponent, and a fraction of this many bits.
struct FloatFormat {
  int fraction_bits;
  int min_exponent;
};

FloatFormat FormatOf(DLDataType dtype) {
  if (dtype == kFloat16) return {10, -14};
  if (dtype == kBFloat16) return {7, -126};
  return PartDType(dtype) == kFloat32 ? FloatFormat{23, -126} : FloatFormat{52, -1022};
}

bool IsFloat(DLDataType dtype) {
  return dtype.code == kDLFloat || dtype.code == kDLBfloat || IsComplex(dtype);
}

constexpr int kSign16 = 0x8000;

int Infinity16(FloatFormat format) { return kSign16 - (1 << format.fraction_bits); }

// The codes of positive numbers count the steps of each binade in turn, so a fraction that rounds
// up carries into the exponent by itself.
uint16_t Encode16(FloatFormat format, double value) {
  if (std::isnan(value)) return kSign16 - 1;
  int code = Infinity16(format);
  if (std::isfinite(value)) {
    const int exponent = std::max(std::ilogb(value), format.min_exponent);
    const double steps = std::rint(std::ldexp(std::abs(value), format.fraction_bits - exponent));
    const int binades = exponent - format.min_exponent;
    code = std::min(code, (binades << format.fraction_bits) + static_cast<int>(steps));
  }
  return std::signbit(value) ? code | kSign16 : code;
}

double Decode16(FloatFormat format, uint16_t bits) {
  const int code = bits & ~kSign16;
  if (code > Infinity16(format)) return std::numeric_limits<double>::quiet_NaN();
  const int binades = std::max((code >> format.fraction_bits) - 1, 0);
  const double magnitude = code == Infinity16(format)
                               ? std::numeric_limits<double>::infinity()
                               : std::ldexp(code - (binades << format.fraction_bits),
                                            binades + format.min_exponent - format.fraction_bits);
  return code == bits ? magnitude : -magnitude;
}

template <class T>
void Store(T value, uint8_t* element) {
  std::memcpy(element, &value, sizeof value);
}

template <class T>
T Load(const uint8_t* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  return value;
}

}  // namespace

std::string ToString(DLDataType dtype) {
  constexpr std::array kCodeNames{"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  const std::string name = dtype.code < kCodeNames.size() ? kCodeNames[dtype.code] : "other";
  return name + std::to_string(dtype.bits);
}

DLDataType PartDType(DLDataType dtype) {
  if (!IsComplex(dtype)) return dtype;
  return {kDLFloat, static_cast<uint8_t>(dtype.bits / 2), 1};
}

DLDataType AccumulatorDType(DLDataType dtype) {
  return PartDType(dtype) == kFloat64 ? kFloat64 : kFloat32;
}

double Epsilon(DLDataType dtype) {
  return IsFloat(dtype) ? std::ldexp(1.0, -FormatOf(dtype).fraction_bits) : 0;
}

double SmallestSubnormal(DLDataType dtype) {
  return std::ldexp(Epsilon(dtype), FormatOf(dtype).min_exponent);
}

void Encode(DLDataType dtype, double value, uint8_t* element) {
  if (dtype == kFloat32) {
    Store(static_cast<float>(value), element);
  } else if (dtype == kFloat64) {
    Store(value, element);
  } else if (IsFloat(dtype)) {
    Store(Encode16(FormatOf(dtype), value), element);
  } else if (dtype == kBool) {
    *element = value != 0 ? 1 : 0;
  } else {
    const int64_t limit = value > 0 ? INT64_MAX : INT64_MIN;
    const int64_t whole = std::abs(value) < 0x1p63 ? static_cast<int64_t>(value) : limit;
    std::memcpy(element, &whole, ElementSize(dtype));  // The low bytes come first.
  }
}

double Decode(DLDataType dtype, const uint8_t* element) {
  if (dtype == kFloat32) return Load<float>(element);
  if (dtype == kFloat64) return Load<double>(element);
  if (IsFloat(dtype)) return Decode16(FormatOf(dtype), Load<uint16_t>(element));
  uint64_t bits = 0;
  std::memcpy(&bits, element, ElementSize(dtype));
  if (dtype.code != kDLInt) return static_cast<double>(bits);
  const int unused = 64 - dtype.bits;
  return static_cast<double>(static_cast<int64_t>(bits << unused) >> unused);
}

double Round(DLDataType dtype, double value) {
  std::array<uint8_t, sizeof(double)> element{};
  Encode(PartDType(dtype), value, element.data());
  return Decode(PartDType(dtype), element.data());
}

}  // namespace pullback::test
