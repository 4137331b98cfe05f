#include "core/ops/lstm.h"

#include "capi/guard.h"
#include "core/ops/lstm_init.h"

using namespace pullback;

pbk_error* pbk_lstm(pbk_context* context, const DLTensor* x, const DLTensor* h0, const DLTensor* c0,
                    const DLTensor* const* params, size_t param_count,
                    const pbk_lstm_options* options, uint32_t flags, const DLTensor* y,
                    const DLTensor* hy, const DLTensor* cy, const DLTensor* tape) {
  return Compute("lstm", context, LstmForward, LstmInputs{x, {params, param_count}, options}, h0,
                 c0, flags, LstmTensors{y, hy, cy}, tape);
}

pbk_error* pbk_lstm_infer(pbk_context* context, const DLTensor* x, const DLTensor* h0,
                          const DLTensor* c0, const DLTensor* const* params, size_t param_count,
                          const pbk_lstm_options* options, pbk_tensor_spec* y, pbk_tensor_spec* hy,
                          pbk_tensor_spec* cy, pbk_tensor_spec* tape) {
  return Infer("lstm", context, LstmForwardInfer, LstmInputs{x, {params, param_count}, options}, h0,
               c0, LstmSpecs{y, hy, cy}, tape);
}

pbk_error* pbk_lstm_tape_size(pbk_context* context, const DLTensor* x,
                              const DLTensor* const* params, size_t param_count,
                              const pbk_lstm_options* options, int64_t* fixed, int64_t* per_row,
                              int64_t* per_sequence) {
  return Infer("lstm_tape_size", context, MeasureLstmTape,
               LstmInputs{x, {params, param_count}, options}, fixed, per_row, per_sequence);
}

pbk_error* pbk_lstm_backward(pbk_context* context, const DLTensor* grad_y, const DLTensor* grad_hy,
                             const DLTensor* grad_cy, const DLTensor* x,
                             const DLTensor* const* params, size_t param_count,
                             const DLTensor* tape, const pbk_lstm_options* options, uint32_t flags,
                             const DLTensor* grad_x, const DLTensor* grad_h0,
                             const DLTensor* grad_c0, const DLTensor* const* grad_params) {
  return Compute(
      "lstm_backward", context, LstmBackward, LstmInputs{x, {params, param_count}, options}, tape,
      flags,
      LstmGradientTensors{{grad_y, grad_hy, grad_cy}, {grad_x, grad_h0, grad_c0}, grad_params});
}

pbk_error* pbk_lstm_backward_infer(pbk_context* context, const DLTensor* x,
                                   const DLTensor* const* params, size_t param_count,
                                   const pbk_lstm_options* options, pbk_tensor_spec* grad_x,
                                   pbk_tensor_spec* grad_h0, pbk_tensor_spec* grad_c0,
                                   pbk_tensor_spec* grad_params) {
  return Infer("lstm_backward", context, LstmBackwardInfer,
               LstmInputs{x, {params, param_count}, options}, LstmSpecs{grad_x, grad_h0, grad_c0},
               grad_params);
}

pbk_error* pbk_lstm_gates(pbk_context* context, const DLTensor* x, const DLTensor* const* params,
                          size_t param_count, const DLTensor* tape, const pbk_lstm_options* options,
                          uint32_t flags, const DLTensor* const* gates, size_t gate_count) {
  return Compute("lstm_gates", context, LstmGates, LstmInputs{x, {params, param_count}, options},
                 tape, flags, TensorList{gates, gate_count});
}

pbk_error* pbk_lstm_gates_infer(pbk_context* context, const DLTensor* x,
                                const DLTensor* const* params, size_t param_count,
                                const pbk_lstm_options* options, pbk_tensor_spec* gate) {
  return Infer("lstm_gates", context, LstmGatesInfer, LstmInputs{x, {params, param_count}, options},
               gate);
}

pbk_error* pbk_lstm_backward_from_gates(
    pbk_context* context, const DLTensor* grad_y, const DLTensor* grad_hy, const DLTensor* grad_cy,
    const DLTensor* x, const DLTensor* h0, const DLTensor* c0, const DLTensor* const* params,
    size_t param_count, const DLTensor* const* gates, size_t gate_count,
    const pbk_lstm_options* options, uint32_t flags, const DLTensor* grad_x,
    const DLTensor* grad_h0, const DLTensor* grad_c0, const DLTensor* const* grad_params) {
  return Compute(
      "lstm_backward_from_gates", context, LstmBackwardFromGates,
      LstmInputs{x, {params, param_count}, options}, h0, c0, TensorList{gates, gate_count}, flags,
      LstmGradientTensors{{grad_y, grad_hy, grad_cy}, {grad_x, grad_h0, grad_c0}, grad_params});
}

pbk_error* pbk_lstm_init(pbk_context* context, int64_t input_size, int64_t hidden_size,
                         const pbk_lstm_init_options* options, uint32_t flags,
                         const DLTensor* const* params, size_t param_count) {
  return Compute("lstm_init", context, LstmInit, input_size, hidden_size, options, flags, params,
                 param_count);
}

pbk_error* pbk_lstm_init_infer(pbk_context* context, int64_t input_size, int64_t hidden_size,
                               const pbk_lstm_init_options* options, pbk_tensor_spec* params,
                               size_t capacity, size_t* param_count) {
  return Infer("lstm_init", context, LstmInitInfer, input_size, hidden_size, options, params,
               capacity, param_count);
}
