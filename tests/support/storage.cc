#include "tests/support/storage.h"

#include <algorithm>
#include <cstdlib>

#include "tests/cann/control.h"
#include "tests/support/random.h"
#include "tests/support/system.h"

namespace pullback::test {

bool IsFenced() {
  static const bool is_set = std::getenv("PULLBACK_TEST_FENCED") != nullptr;
  return is_set;
}

uint8_t* Storage::twin() {
  if (twin_ != nullptr) return twin_;
  if (IsFenced()) {
    MakeFencedTwin();
  } else {
    twin_memory_.reset(cann_allocate(0, host_.size() + kAlignment), cann_free);
    twin_ = static_cast<uint8_t*>(twin_memory_.get()) +
            reinterpret_cast<uintptr_t>(host_.data()) % kAlignment;
  }
  return twin_;
}

void Storage::MakeFencedTwin() {
  const int64_t room = (std::ssize(host_) / PageSize() + 1) * PageSize();
  twin_memory_ = MapFenced(room);
  auto* const first = static_cast<uint8_t*>(twin_memory_.get());

  static Random sides(0);
  if (sides.Chance(0.3)) {  // Most overruns are at the end.
    twin_ = first - begin_;
    end_ = std::ssize(host_);
  } else {
    twin_ = first + room - end_;
    begin_ = 0;
  }
}

void Storage::Upload() {
  uint8_t* const to = twin();
  if (!IsFenced()) return cann_write(to, host_.data(), host_.size());
  std::copy(host_.data() + begin_, host_.data() + end_, to + begin_);
}

void Storage::Download() {
  const uint8_t* const from = twin();
  if (!IsFenced()) return cann_read(host_.data(), from, host_.size());
  std::copy(from + begin_, from + end_, host_.data() + begin_);
}

}  // namespace pullback::test
