#ifndef PULLBACK_CORE_RUNTIME_JOB_H_
#define PULLBACK_CORE_RUNTIME_JOB_H_

#include <memory>
#include <utility>

#include "core/runtime/context.h"

namespace pullback {

// What a back end may use while it computes one call.
class Job {
 public:
  explicit Job(Context& context) : context_(context) {}
  Job(const Job&) = delete;
  ~Job() {
    if (arena_ != nullptr) context_.arenas().Return(std::move(arena_));
  }

  Context& context() const { return context_; }
  const Team& team() const { return context_.team(); }
  Isa isa() const { return context_.isa(); }

  // Scratch that lasts until the call ends. Borrowed on first use, which small calls never reach.
  Arena& arena() {
    if (arena_ == nullptr) arena_ = context_.arenas().Borrow();
    return *arena_;
  }

 private:
  Context& context_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace pullback

#endif  // PULLBACK_CORE_RUNTIME_JOB_H_
