/* A program with no dynamic linker. It starts work in a constructor, which is linked before the
 * library's own. */
#include <pullback/pullback.h>
#include <string.h>

#include "../support/product.h"

static pbk_context* context;

__attribute__((constructor)) static void begin(void) { context = multiply_on_two_threads(); }

int main(void) {
  CHECK(context != NULL);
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
