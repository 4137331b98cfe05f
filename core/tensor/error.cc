#include "core/tensor/error.h"

#include <array>
#include <cstdio>

namespace pullback {

void Append(std::string& text, double number) {
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%.15g", number);
  text += digits.data();
}

void Append(std::string& text, Name name) {
  text += name.text;
  if (name.index >= 0) text += Concat("[", name.index, "]");
}

}  // namespace pullback
