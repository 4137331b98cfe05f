// Everything that a suite needs.
#ifndef PULLBACK_TESTS_SUPPORT_HARNESS_H_
#define PULLBACK_TESTS_SUPPORT_HARNESS_H_

// IWYU pragma: begin_exports
#include <pullback/pullback.h>

#include <boost/test/unit_test.hpp>

#include "tests/support/call.h"
#include "tests/support/compare.h"
#include "tests/support/npu.h"
#include "tests/support/random.h"
#include "tests/support/refusal.h"
#include "tests/support/target.h"
#include "tests/support/tensor.h"
// IWYU pragma: end_exports

#endif  // PULLBACK_TESTS_SUPPORT_HARNESS_H_
