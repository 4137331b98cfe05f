#include "tests/support/target.h"

#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <map>

#include "tests/support/compare.h"
#include "tests/support/npu.h"
#include "tests/support/system.h"

namespace pullback::test {
namespace {

void RunInReverse(void* /*host_data*/, int32_t count, pbk_task task, void* closure) {
  while (count > 0) task(closure, --count);
}

std::string BestIsa() { return pbk_context_isa(DefaultTarget().context()); }

// The best is left as the environment has it, which includes AMX.
Target MakeTarget(const std::string& isa, int32_t threads, pbk_parallel_for host = nullptr) {
  std::optional<ScopedVariable> cap;
  if (isa != BestIsa()) cap.emplace("PULLBACK_ISA", isa.c_str());
  pbk_context_options options = PBK_CONTEXT_OPTIONS_INIT;
  options.threads = threads;
  options.parallel_for = host;
  return Target(options);
}

// Contexts are kept, so that each call meets the scratch memory that earlier ones left behind.
const Target& KeptTarget(const std::string& isa, int32_t threads) {
  static std::map<std::pair<std::string, int32_t>, Target> targets;
  const auto key = std::pair(isa, threads);
  if (!targets.contains(key)) targets.emplace(key, MakeTarget(isa, threads));
  return targets.at(key);
}

// From the baseline up to the best one.
std::vector<std::string> Isas() {
  const std::string best = BestIsa();
  if (std::getenv("PULLBACK_TEST_BEST_ISA") != nullptr) return {best};
  if (best == "avx512") return {"baseline", "avx2", best};
  if (best == "avx2") return {"baseline", best};
  return {best};
}

void ForEach(std::initializer_list<int32_t> thread_counts,
             const std::function<void(const Target&)>& check) {
  if (OnNpu()) return check(DefaultTarget());
  for (const std::string& isa : Isas()) {
    for (const int32_t threads : thread_counts) {
      const Target& target = KeptTarget(isa, threads);
      BOOST_TEST_REQUIRE(pbk_context_isa(target.context()) == isa);
      BOOST_TEST_CONTEXT(target.name()) { check(target); }
    }
  }
}

}  // namespace

ScopedVariable::ScopedVariable(const char* name, const char* value) : name_(name) {
  if (const char* before = std::getenv(name)) before_ = before;
  SetVariable(name, value);
}

ScopedVariable::~ScopedVariable() { SetVariable(name_, before_ ? before_->c_str() : nullptr); }

Target::Target(const pbk_context_options& options) {
  pbk_context* context = nullptr;
  RequireOk(pbk_context_create(&options, &context));
  context_.reset(context, pbk_context_destroy);
}

std::string Target::name() const {
  return std::string(pbk_context_isa(context())) + ", " +
         std::to_string(pbk_context_threads(context())) + " threads";
}

void Target::Run(const Op& op) const {
  Call call(context());
  const NpuWatch watch(context());
  RequireOk(op(call));
  if (OnNpu()) watch.ExpectOrdinary(call);
  call.Finish();
  call.ExpectOnlyOutputsWritten();
}

Target WithThreads(int32_t threads) {
  pbk_context_options options = PBK_CONTEXT_OPTIONS_INIT;
  options.threads = threads;
  return Target(options);
}

const Target& DefaultTarget() {
  static const Target target;
  return target;
}

void ForEachTarget(const std::function<void(const Target&)>& check) { ForEach({1, 2, 5}, check); }

void ForEachIsa(const std::function<void(const Target&)>& check) { ForEach({2}, check); }

void ExpectSameBitsOnAnyThreads(const std::function<std::vector<Tensor>(const Target&)>& compute) {
  for (const std::string& isa : Isas()) {
    const std::vector<Tensor> expected = compute(KeptTarget(isa, 1));
    for (const Target& target : {KeptTarget(isa, 2), KeptTarget(isa, 3), KeptTarget(isa, 8),
                                 MakeTarget(isa, 4, RunInReverse)}) {
      BOOST_TEST_CONTEXT(target.name()) {
        const std::vector<Tensor> actual = compute(target);
        for (size_t i = 0; i < expected.size(); ++i) {
          if (expected[i]) ExpectSameBits("output " + std::to_string(i), actual.at(i), expected[i]);
        }
      }
    }
  }
}

}  // namespace pullback::test
