/* Loads the DLL and frees it, and only then runs the deleter of a tensor that it exported. Then it
 * loads and frees plugin.c. */
#include <pullback/pullback.h>
#include <string.h>
#include <windows.h>

#include "../../support/check.h"

#define FIND(function) ((function##_fn)(void (*)(void))GetProcAddress(library, #function))

int main(int argc, char** argv) {
  CHECK(argc == 3);
  for (int round = 0; round < 10; ++round) {
    HMODULE library = LoadLibraryA(argv[1]);
    CHECK(library != NULL);
    pbk_error* error = FIND(pbk_npu_query)(NULL, NULL, NULL);
    CHECK(strstr(FIND(pbk_error_message)(error), "on Linux") != NULL);
    FIND(pbk_error_destroy)(error);

    const pbk_tensor_spec spec = {{kDLCPU, 0}, {kDLFloat, 32, 1}, 1, {1 << 20}, {0}};
    pbk_context* context = NULL;
    pbk_tensor* tensor = NULL;
    DLManagedTensorVersioned* exported = NULL;
    CHECK(!FIND(pbk_context_create)(NULL, &context));
    CHECK(!FIND(pbk_tensor_create)(context, &spec, &tensor));
    CHECK(!FIND(pbk_tensor_export)(tensor, &exported));
    FIND(pbk_tensor_destroy)(tensor);
    FIND(pbk_context_destroy)(context);
    CHECK(FreeLibrary(library));
    exported->deleter(exported);
  }
  for (int round = 0; round < 10; ++round) {
    HMODULE plugin = LoadLibraryA(argv[2]);
    CHECK(plugin != NULL);
    ((void (*)(void))GetProcAddress(plugin, "work"))();
    Sleep(round); /* Its worker may or may not have begun. */
    CHECK(FreeLibrary(plugin));
  }
  return 0;
}
