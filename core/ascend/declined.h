#ifndef PULLBACK_CORE_ASCEND_DECLINED_H_
#define PULLBACK_CORE_ASCEND_DECLINED_H_

#include "core/tensor/error.h"

namespace pullback::ascend {

// CANN cannot do what a call asks, and nothing has been queued. It may still make a round trip.
struct Declined : Error {
  explicit Declined(const std::string& reason) : Error(PBK_UNSUPPORTED, reason) {}
};

template <class... Parts>
[[noreturn]] void Decline(const Parts&... reason) {
  throw Declined(Concat(reason...));
}

}  // namespace pullback::ascend

#endif  // PULLBACK_CORE_ASCEND_DECLINED_H_
