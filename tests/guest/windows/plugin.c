/* A DLL that uses the thread pool as it is loaded and freed, when Windows holds the loader's lock
 * and so lets no thread begin or end. */
#include <pullback/pullback.h>

#include "../../support/product.h"

static pbk_context* kept;

__attribute__((constructor)) static void warm_up(void) {
  pbk_context_destroy(multiply_on_two_threads());
}

__declspec(dllexport) void work(void) { kept = multiply_on_two_threads(); }

__attribute__((destructor)) static void clean_up(void) { pbk_context_destroy(kept); }
