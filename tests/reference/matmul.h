// out = a @ b by NumPy's rules, and its gradients, each summed into its operand's shape:
//   grad_a = grad @ b^H,  grad_b = a^H @ grad.
#ifndef PULLBACK_TESTS_REFERENCE_MATMUL_H_
#define PULLBACK_TESTS_REFERENCE_MATMUL_H_

#include "tests/reference/array.h"

namespace pullback::reference {

Shape MatmulShape(const Shape& a, const Shape& b);

Array Matmul(const Array& a, const Array& b);
Array MatmulGradA(const Array& grad, const Shape& a, const Array& b);
Array MatmulGradB(const Array& grad, const Array& a, const Shape& b);

struct ComplexArray {
  Array real;
  Array imaginary;
};

ComplexArray Matmul(const ComplexArray& a, const ComplexArray& b);
ComplexArray MatmulGradA(const ComplexArray& grad, const Shape& a, const ComplexArray& b);
ComplexArray MatmulGradB(const ComplexArray& grad, const ComplexArray& a, const Shape& b);

}  // namespace pullback::reference

#endif  // PULLBACK_TESTS_REFERENCE_MATMUL_H_
