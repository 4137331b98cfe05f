// A problem is a call after validation: plain data that either back end can compute. Its header
// declares RunOnCpu and RunOnNpu for it, which take these.
#ifndef PULLBACK_CORE_PROBLEMS_BACK_ENDS_H_
#define PULLBACK_CORE_PROBLEMS_BACK_ENDS_H_

#include "core/runtime/job.h"

namespace pullback::ascend {
class Queue;
}

#endif  // PULLBACK_CORE_PROBLEMS_BACK_ENDS_H_
