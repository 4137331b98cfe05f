#ifndef PULLBACK_CORE_OPS_CALL_H_
#define PULLBACK_CORE_OPS_CALL_H_

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "core/runtime/job.h"
#include "core/tensor/intake.h"
#include "core/tensor/view.h"

namespace pullback {

// One call of an op. It takes in the tensors, applies the rules that all ops share (presence,
// devices, overlap), and hands the finished problem to the back end of their device.
class Call {
 public:
  // An inference computes nothing, so its tensors need no data.
  enum class Purpose : uint8_t { kCompute, kInfer };

  Call(Context& context, const char* op, Purpose purpose)
      : job_(context), op_(op), purpose_(purpose) {}

  View Input(const DLTensor* tensor, Name name);
  OptionalView OptionalInput(const DLTensor* tensor, Name name);

  // An input of which only shape, dtype and device matter.
  View Description(const DLTensor* tensor, Name name);

  // Counts, lengths or resets, which may be on the host whatever the others' device.
  View Control(const DLTensor* tensor, Name name);

  // The values of a control tensor, in row-major order. It may hold integers, bools, or floats
  // that are whole numbers; the op says which of those it takes.
  std::span<const int64_t> ReadIntegers(const View& control);

  // Nothing for NULL. It may be the very same tensor as `replaceable`, an input that the back end
  // reads before it writes.
  OptionalView Output(const DLTensor* tensor, Name name, const View* replaceable = nullptr);

  // Describes an output on the inputs' device, row-major unless strides are given.
  void Describe(pbk_tensor_spec* spec, Name name, DType dtype, const Dims& shape) const;
  void Describe(pbk_tensor_spec* spec, Name name, DType dtype, const Dims& shape,
                const Dims& strides) const;

  // The problem's own header declares its back ends.
  template <class Problem>
  void Run(const Problem& problem) {
    Begin();
    RunOnCpu(job_, problem);
    if (job_.context().verbose()) Log();
  }

  Arena& arena() { return job_.arena(); }
  const Team& team() const { return job_.team(); }
  Device device() const { return device_.value_or(Device{}); }

 private:
  struct Argument {
    ByteRange bytes;
    const char* name;
    int64_t index;
    bool written;
  };

  View Read(const DLTensor* tensor, Name name);
  void JoinDevice(const View& view);
  void Record(const View& view, bool written);
  std::span<Argument> arguments() { return room_.first(argument_count_); }
  void RequireNoOverlap();
  void Begin();
  void Log() const;

  Job job_;
  const char* op_;
  Purpose purpose_;
  std::optional<Device> device_;
  Name device_witness_;  // The first tensor, which set the device.

  std::array<Argument, 16> inline_room_;  // Enough for every op but a deep LSTM.
  std::span<Argument> room_ = inline_room_;
  size_t argument_count_ = 0;

  std::string logged_arguments_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace pullback

#endif  // PULLBACK_CORE_OPS_CALL_H_
