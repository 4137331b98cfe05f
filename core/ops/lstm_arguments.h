// The arguments that every LSTM call takes, and the shapes that follow from them.
#ifndef PULLBACK_CORE_OPS_LSTM_ARGUMENTS_H_
#define PULLBACK_CORE_OPS_LSTM_ARGUMENTS_H_

#include <cstddef>
#include <cstdint>

#include "core/ops/call.h"
#include "core/problems/lstm.h"

namespace pullback {

struct TensorList {
  const DLTensor* const* items;
  size_t count;
};

struct LstmInputs {
  const DLTensor* x;
  TensorList params;
  const pbk_lstm_options* options;
};

class LstmArguments {
 public:
  enum class Need : uint8_t {
    kData,
    kSizes  // x and params are only described.
  };

  // Checks all that needs no value. B is then known, unless x is packed.
  LstmArguments(Call& call, const LstmInputs& inputs, Need need = Need::kData);

  // Reads and checks batch_sizes, lengths and resets, which completes lstm().
  void ReadValues();

  // For an inference: learns the B of a packed x, from a state if there is one.
  void FindBatch(const OptionalView& state = {});

  const Lstm& lstm() const { return lstm_; }
  const LstmSizes& sizes() const { return lstm_.sizes; }
  DType dtype() const { return lstm_.x.dtype; }

  // In the caller's order of axes.
  Dims XShape() const { return SequenceShape(sizes().input); }
  Dims YShape() const { return SequenceShape(sizes().features()); }
  Dims HShape() const { return {sizes().cells(), sizes().batch, sizes().state()}; }
  Dims CShape() const { return {sizes().cells(), sizes().batch, sizes().hidden}; }
  Dims SavedShape() const;  // Refuses a projection.
  Dims TapeShape() const;
  TapeSize tape_size() const;

  // Checks a tensor like x or y, and makes it time-major.
  OptionalView Sequence(OptionalView view, const Dims& shape) const;

 private:
  void ReadX();
  void ReadParams(TensorList params, Need need);
  void ReadControls();
  void ReadDropout();
  void ReadBatchSizes();
  uint64_t Fingerprint() const;
  Dims SequenceShape(int64_t features) const;

  Call& call_;
  pbk_lstm_options options_;
  bool batch_first_;
  OptionalView batch_sizes_;
  OptionalView lengths_;
  OptionalView resets_;
  Lstm lstm_;
};

}  // namespace pullback

#endif  // PULLBACK_CORE_OPS_LSTM_ARGUMENTS_H_
