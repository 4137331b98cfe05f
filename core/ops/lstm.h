#ifndef PULLBACK_CORE_OPS_LSTM_H_
#define PULLBACK_CORE_OPS_LSTM_H_

#include <cstdint>

#include "core/ops/call.h"
#include "core/ops/lstm_arguments.h"

namespace pullback {

// A sequence with its two states: y, hy and cy, or x, h0 and c0; as tensors or as specs.
template <class Tensor>
struct SequenceAndState {
  Tensor* sequence;
  Tensor* h;
  Tensor* c;
};
using LstmTensors = SequenceAndState<const DLTensor>;
using LstmSpecs = SequenceAndState<pbk_tensor_spec>;

struct LstmGradientTensors {
  LstmTensors of_outputs;
  LstmTensors of_inputs;
  const DLTensor* const* of_params;
};

void LstmForward(Call& call, const LstmInputs& inputs, const DLTensor* h0, const DLTensor* c0,
                 uint32_t flags, const LstmTensors& outputs, const DLTensor* tape);
void LstmForwardInfer(Call& call, const LstmInputs& inputs, const DLTensor* h0, const DLTensor* c0,
                      const LstmSpecs& outputs, pbk_tensor_spec* tape);
void MeasureLstmTape(Call& call, const LstmInputs& inputs, int64_t* fixed, int64_t* per_row,
                     int64_t* per_sequence);

void LstmBackward(Call& call, const LstmInputs& inputs, const DLTensor* tape, uint32_t flags,
                  const LstmGradientTensors& gradients);
void LstmBackwardInfer(Call& call, const LstmInputs& inputs, const LstmSpecs& gradients,
                       pbk_tensor_spec* grad_params);

void LstmGates(Call& call, const LstmInputs& inputs, const DLTensor* tape, uint32_t flags,
               TensorList gates);
void LstmGatesInfer(Call& call, const LstmInputs& inputs, pbk_tensor_spec* gate);

void LstmBackwardFromGates(Call& call, const LstmInputs& inputs, const DLTensor* h0,
                           const DLTensor* c0, TensorList gates, uint32_t flags,
                           const LstmGradientTensors& gradients);

}  // namespace pullback

#endif  // PULLBACK_CORE_OPS_LSTM_H_
