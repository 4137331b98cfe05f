/* For the tests that are plain C programs. */
#ifndef PULLBACK_TESTS_SUPPORT_CHECK_H_
#define PULLBACK_TESTS_SUPPORT_CHECK_H_

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition))

static inline void fail(const char* condition) {
  fprintf(stderr, "failed: %s\n", condition);
  exit(EXIT_FAILURE);
}

#endif /* PULLBACK_TESTS_SUPPORT_CHECK_H_ */
