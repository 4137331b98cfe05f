/* For the tests that are plain C programs: a call that starts a worker. */
#ifndef PULLBACK_TESTS_SUPPORT_PRODUCT_H_
#define PULLBACK_TESTS_SUPPORT_PRODUCT_H_

#include <pullback/pullback.h>

#include "check.h"

/* Returns the context that it made. */
static inline pbk_context* multiply_on_two_threads(void) {
  enum { SIZE = 300 };
  static float ones[SIZE * SIZE], product[SIZE * SIZE];
  for (int i = 0; i < SIZE * SIZE; ++i) ones[i] = 1, product[i] = 0;
  const int64_t shape[] = {SIZE, SIZE};
  const DLTensor a = pbk_host_tensor(ones, kDLFloat, 32, 2, shape);
  const DLTensor out = pbk_host_tensor(product, kDLFloat, 32, 2, shape);
  pbk_context_options options = PBK_CONTEXT_OPTIONS_INIT;
  options.threads = 2;
  pbk_context* context = NULL;
  CHECK(!pbk_context_create(&options, &context));
  CHECK(!pbk_matmul(context, &a, &a, 0, &out));
  for (int i = 0; i < SIZE * SIZE; ++i) CHECK(product[i] == SIZE);
  return context;
}

#endif /* PULLBACK_TESTS_SUPPORT_PRODUCT_H_ */
