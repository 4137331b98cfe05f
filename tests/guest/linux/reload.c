/* Loads the library, computes on its threads and unloads it, a hundred times over. */
#include <dlfcn.h>
#include <pullback/pullback.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../../support/check.h"

#define FIND(function) ((function##_fn)dlsym(library, #function))

enum { SIZE = 160, ROUNDS = 100 };

static long count_threads(void) {
  char line[256];
  long threads = 0;
  FILE* status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status)) {
    if (strncmp(line, "Threads:", 8) == 0) threads = strtol(line + 8, NULL, 10);
  }
  fclose(status);
  return threads;
}

/* Returns the number of threads that the process had with the context alive. */
static long multiply(void* library) {
  static float ones[SIZE * SIZE], product[SIZE * SIZE];
  for (int i = 0; i < SIZE * SIZE; ++i) ones[i] = 1, product[i] = 0;
  const int64_t shape[] = {SIZE, SIZE};
  const DLTensor a = pbk_host_tensor(ones, kDLFloat, 32, 2, shape);
  const DLTensor out = pbk_host_tensor(product, kDLFloat, 32, 2, shape);
  pbk_context_options options = PBK_CONTEXT_OPTIONS_INIT;
  options.threads = 2;
  pbk_context* context = NULL;
  CHECK(!FIND(pbk_context_create)(&options, &context));
  CHECK(!FIND(pbk_matmul)(context, &a, &a, 0, &out));
  CHECK(product[0] == SIZE && product[SIZE * SIZE - 1] == SIZE);
  pbk_error* error = FIND(pbk_matmul)(context, &a, NULL, 0, &out);
  CHECK(error != NULL);
  FIND(pbk_error_destroy)(error);
  const long threads = count_threads();
  FIND(pbk_context_destroy)(context);
  return threads;
}

static void read_handlers(struct sigaction handlers[NSIG]) {
  for (int number = 1; number < NSIG; ++number) sigaction(number, NULL, &handlers[number]);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  static struct sigaction before[NSIG], after[NSIG];
  read_handlers(before);
  long busy_threads = 0;
  for (int round = 0; round < ROUNDS; ++round) {
    void* library = dlopen(argv[1], RTLD_NOW);
    CHECK(library != NULL);
    const long threads = multiply(library);
    if (round == 0) busy_threads = threads;
    CHECK(dlclose(library) == 0);
    /* A thread that has been joined stays in the count a moment longer. */
    for (int wait = 0; count_threads() != busy_threads - 1; ++wait, usleep(1000))
      CHECK(wait < 10000);
  }

  volatile double tiny = 1e-308;
  CHECK(tiny / 10 > 0);
  read_handlers(after);
  for (int number = 1; number < NSIG; ++number) {
    CHECK(after[number].sa_handler == before[number].sa_handler);
  }
  return 0;
}
