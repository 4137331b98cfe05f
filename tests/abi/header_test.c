/* The header as strict C99, with its macros and a pointer type in use. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* From here on, the compiler has none of GNU's extensions, which -pedantic lets pass. */
#undef __GNUC__
#undef __attribute__
#undef __inline
#undef __restrict
#pragma GCC poison __attribute__ __typeof__ __typeof __extension__ __inline __inline__ __restrict
#include <pullback/pullback.h>

int main(void) {
  const pbk_context_options context = PBK_CONTEXT_OPTIONS_INIT;
  const pbk_lstm_options lstm = PBK_LSTM_OPTIONS_INIT;
  const pbk_lstm_init_options init = PBK_LSTM_INIT_OPTIONS_INIT;
  /* No struct ends in padding, where a later field could land. */
  const int sized = context.struct_size == sizeof context && lstm.struct_size == sizeof lstm &&
                    init.struct_size == sizeof init;

  const pbk_version_fn version = pbk_version;
  char expected[32];
  snprintf(expected, sizeof expected, "%d.%d.%d", PBK_VERSION_MAJOR, PBK_VERSION_MINOR,
           PBK_VERSION_PATCH);
  printf("sized: %d; version %s, expected %s\n", sized, version(), expected);
  return !sized || strcmp(version(), expected) != 0;
}
