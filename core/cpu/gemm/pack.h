#ifndef PULLBACK_CORE_CPU_GEMM_PACK_H_
#define PULLBACK_CORE_CPU_GEMM_PACK_H_

#include <algorithm>
#include <cstdint>

#include "core/cpu/gemm/matrix.h"

namespace pullback::cpu {

// Copies b[k, n] into panels of `width` columns that lie `panel_stride` apart.
template <class T>
void PackPanels(Isa isa, int64_t k, int64_t n, const Matrix& b, T* panels, int64_t width,
                int64_t panel_stride) {
  // A row-major b is read 8 rows at a time from end to end, which the prefetcher can follow.
  const int64_t band = b.column_stride == 1 && n > width ? 8 : k;
  for (int64_t row = 0; row < k; row += band) {
    T* panel = panels + row * width;
    for (int64_t column = 0; column < n; column += width, panel += panel_stride) {
      Convert(isa, std::min(band, k - row), std::min(width, n - column), b.From(row, column),
              Matrix::RowMajor(panel, width));
    }
  }
}

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_GEMM_PACK_H_
