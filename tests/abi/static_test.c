/* A program with no dynamic linker. It starts work in a constructor, which is linked before the
 * library's own. */
#include <pullback/pullback.h>
#include <string.h>

#include "../support/check.h"

enum { SIZE = 300 };

static pbk_context* context;
static float ones[SIZE * SIZE], product[SIZE * SIZE];

__attribute__((constructor)) static void multiply_on_two_threads(void) {
  pbk_context_options options = PBK_CONTEXT_OPTIONS_INIT;
  options.threads = 2;
  CHECK(!pbk_context_create(&options, &context));
  for (int i = 0; i < SIZE * SIZE; ++i) ones[i] = 1;
  const int64_t shape[] = {SIZE, SIZE};
  const DLTensor a = pbk_host_tensor(ones, kDLFloat, 32, 2, shape);
  const DLTensor out = pbk_host_tensor(product, kDLFloat, 32, 2, shape);
  CHECK(!pbk_matmul(context, &a, &a, 0, &out));
}

int main(void) {
  for (int i = 0; i < SIZE * SIZE; ++i) CHECK(product[i] == SIZE);
  for (int attempt = 0; attempt < 2; ++attempt) {
    pbk_error* error = pbk_npu_query(NULL, NULL, NULL);
    puts(pbk_error_message(error));
    CHECK(pbk_error_code(error) == PBK_DEVICE_UNAVAILABLE);
    CHECK(strstr(pbk_error_message(error), "statically linked program cannot load") != NULL);
    pbk_error_destroy(error);
  }
  pbk_context_destroy(context);
  return 0;
}
