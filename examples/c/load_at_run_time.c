/* Loads Pullback with dlopen, as a plug-in would, and takes the gradients of a @ b.
 *
 *   cc load_at_run_time.c -I PREFIX/include
 *   ./a.out PREFIX/lib/libpullback.so.1
 *
 * Before glibc 2.34, dlopen itself needs -ldl. */

#include <dlfcn.h>
#include <pullback/pullback.h>
#include <stdio.h>
#include <stdlib.h>

static void* found(void* address) {
  if (address) return address;
  fprintf(stderr, "%s\n", dlerror());
  exit(EXIT_FAILURE);
}

/* The header gives each function a pointer type, named with _fn. */
#define LOAD(library, function) ((function##_fn)found(dlsym(library, #function)))

int main(int argc, char** argv) {
  void* library = found(dlopen(argc > 1 ? argv[1] : "libpullback.so.1", RTLD_NOW | RTLD_LOCAL));

  /* Two matrices times one. b is broadcast, so its gradient is a sum over both. */
  const float a_data[] = {1, 2, 3, 4, 5, 6, 7, 8}, b_data[] = {1, 2, 3, 4};
  const float grad_data[] = {1, 1, 1, 1, 1, 1, 1, 1};
  float grad_a_data[8], grad_b_data[4];
  const int64_t batch_shape[] = {2, 2, 2}, matrix_shape[] = {2, 2};
  const DLTensor a = pbk_host_tensor(a_data, kDLFloat, 32, 3, batch_shape);
  const DLTensor b = pbk_host_tensor(b_data, kDLFloat, 32, 2, matrix_shape);
  const DLTensor grad = pbk_host_tensor(grad_data, kDLFloat, 32, 3, batch_shape);
  const DLTensor grad_a = pbk_host_tensor(grad_a_data, kDLFloat, 32, 3, batch_shape);
  const DLTensor grad_b = pbk_host_tensor(grad_b_data, kDLFloat, 32, 2, matrix_shape);

  pbk_context* context = NULL;
  pbk_error* error = LOAD(library, pbk_context_create)(NULL, &context);
  if (!error)
    error = LOAD(library, pbk_matmul_backward)(context, &grad, &a, &b, 0, &grad_a, &grad_b);
  const int status = error ? EXIT_FAILURE : EXIT_SUCCESS;
  if (error) {
    fprintf(stderr, "%s\n", LOAD(library, pbk_error_message)(error));
  } else {
    printf("grad_a:");
    for (int i = 0; i < 8; ++i) printf(" %g", grad_a_data[i]);
    printf("\ngrad_b:");
    for (int i = 0; i < 4; ++i) printf(" %g", grad_b_data[i]);
    printf("\n");
  }

  LOAD(library, pbk_error_destroy)(error);
  LOAD(library, pbk_context_destroy)(context);
  dlclose(library);
  return status;
}
