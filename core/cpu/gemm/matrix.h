#ifndef PULLBACK_CORE_CPU_GEMM_MATRIX_H_
#define PULLBACK_CORE_CPU_GEMM_MATRIX_H_

#include <cstddef>
#include <cstdint>

#include "core/cpu/float_types.h"
#include "core/runtime/isa.h"
#include "core/tensor/view.h"

namespace pullback::cpu {

// Where a matrix of some float dtype lies. Its sizes travel beside it. Strides count elements.
struct Matrix {
  std::byte* data = nullptr;
  DType dtype;
  int64_t row_stride = 0;
  int64_t column_stride = 0;

  template <class T>
  static Matrix RowMajor(const T* data, int64_t row_stride) {
    return {reinterpret_cast<std::byte*>(const_cast<T*>(data)), kDTypeOf<T>, row_stride, 1};
  }

  // The last two axes of a view; a 1-D view is one row.
  static Matrix Of(const View& view) {
    const int last = view.rank() - 1;
    return {view.data, view.dtype, last > 0 ? view.strides[last - 1] : 0, view.strides[last]};
  }

  Matrix Offset(int64_t elements) const {
    return {data + elements * dtype.size(), dtype, row_stride, column_stride};
  }
  Matrix From(int64_t row, int64_t column = 0) const {
    return Offset(row * row_stride + column * column_stride);
  }
  Matrix Transposed() const { return {data, dtype, column_stride, row_stride}; }

  template <class T>
  T* As() const {
    return reinterpret_cast<T*>(data);
  }
};

// Repeats a conversion on further matrices, this many elements apart.
struct Stack {
  int64_t count = 1;
  int64_t from_stride = 0;
  int64_t to_stride = 0;
};

// to = from, on this thread, for any strides. Either both are float64, or one is float32 and the
// other float32 or a 16-bit float. This is how operands are packed, widened and gathered.
void Convert(Isa isa, int64_t rows, int64_t columns, const Matrix& from, const Matrix& to,
             const Stack& stack = {});

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_GEMM_MATRIX_H_
