#include "core/tensor/dtype.h"

#include "core/tensor/error.h"

namespace pullback {
namespace {

const char* FamilyName(uint8_t code) {
  switch (code) {
    case kDLInt:
      return "int";
    case kDLUInt:
      return "uint";
    case kDLFloat:
      return "float";
    case kDLBfloat:
      return "bfloat";
    case kDLComplex:
      return "complex";
    default:
      return nullptr;
  }
}

}  // namespace

void Append(std::string& text, DType dtype) {
  const char* family = FamilyName(dtype.code);
  if (dtype == kBool) {
    text += "bool";
  } else if (family != nullptr && dtype.lanes == 1) {
    text += Concat(family, dtype.bits);
  } else {
    text += Concat("dtype(code ", dtype.code, ", bits ", dtype.bits, ", lanes ", dtype.lanes, ")");
  }
}

}  // namespace pullback
