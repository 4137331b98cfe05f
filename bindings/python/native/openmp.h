// Lends the library the OpenMP threads of a framework, whose runtime is found but never linked.
#ifndef PULLBACK_BINDINGS_PYTHON_NATIVE_OPENMP_H_
#define PULLBACK_BINDINGS_PYTHON_NATIVE_OPENMP_H_

#include <Python.h>

namespace pullback::python {

// The address of a pbk_parallel_for. Its host_data is an array of the addresses of GOMP_parallel,
// omp_get_thread_num and omp_get_num_threads, which GCC's, LLVM's and Intel's runtimes all export.
PyObject* OpenMpLoop();

}  // namespace pullback::python

#endif  // PULLBACK_BINDINGS_PYTHON_NATIVE_OPENMP_H_
