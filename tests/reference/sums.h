// An array that terms are added to, by Kahan's summation. Equal terms, as a broadcast gives, all
// round the same way, and a plain sum of them would drift further than a kernel's.
#ifndef PULLBACK_TESTS_REFERENCE_SUMS_H_
#define PULLBACK_TESTS_REFERENCE_SUMS_H_

#include <cmath>

#include "tests/reference/array.h"

namespace pullback::reference {

struct Sums {
  explicit Sums(const Shape& shape) : totals(Zeros(shape)), excess(totals) {}

  void Add(int64_t index, double term) {
    const double corrected = term - excess[index];
    const double total = totals[index] + corrected;
    excess[index] = std::isfinite(total) ? (total - totals[index]) - corrected : 0;
    totals[index] = total;
  }

  Array totals;
  Array excess;
};

}  // namespace pullback::reference

#endif  // PULLBACK_TESTS_REFERENCE_SUMS_H_
