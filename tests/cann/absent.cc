// Takes the stand-in's place on the systems that CANN does not support, where no test has an NPU.
#include <cstdlib>

#include "tests/cann/control.h"

const char* cann_take_violations() { return ""; }
int64_t cann_count(cann_counter /*counter*/) { return 0; }

void* cann_allocate(int32_t /*device*/, size_t /*size*/) { std::abort(); }
void cann_free(void* /*memory*/) { std::abort(); }
void cann_write(void* /*memory*/, const void* /*host*/, size_t /*size*/) { std::abort(); }
void cann_read(void* /*host*/, const void* /*memory*/, size_t /*size*/) { std::abort(); }
