// Where a case runs: an instruction set and a thread count.
#ifndef PULLBACK_TESTS_SUPPORT_TARGET_H_
#define PULLBACK_TESTS_SUPPORT_TARGET_H_

#include <pullback/pullback.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/call.h"

namespace pullback::test {

// Sets an environment variable, or unsets it for NULL, until the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

class Target {
 public:
  explicit Target(const pbk_context_options& options = PBK_CONTEXT_OPTIONS_INIT);

  pbk_context* context() const { return context_.get(); }
  // Such as "avx2, 5 threads".
  std::string name() const;

  // The op must succeed, and write to nothing but the elements of its outputs. On the NPU it must
  // also keep CANN's rules, and take the ordinary path.
  void Run(const Op& op) const;

 private:
  std::shared_ptr<pbk_context> context_;
};

Target WithThreads(int32_t threads);

// The best instruction set, with the default thread count.
const Target& DefaultTarget();

// Each instruction set that this CPU has, at 1, 2 and 5 threads. A failure prints the target.
// On the NPU, this and the next have the default target alone.
void ForEachTarget(const std::function<void(const Target&)>& check);
// Each instruction set once: for sweeps of calls too small to be shared among threads.
void ForEachIsa(const std::function<void(const Target&)>& check);

using Targets = decltype(&ForEachTarget);

// On each instruction set, `compute` returns fresh outputs with the same bits at 1, 2, 3 and 8
// threads, and on a host's parallel_for that runs the tasks one by one, last first. For the CPU
// only.
void ExpectSameBitsOnAnyThreads(const std::function<std::vector<Tensor>(const Target&)>& compute);

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_SUPPORT_TARGET_H_
