// The arguments of every LSTM call, and a way to make a sound set of them.
#ifndef PULLBACK_TESTS_LSTM_CALL_H_
#define PULLBACK_TESTS_LSTM_CALL_H_

#include <pullback/pullback.h>

#include <cstdint>
#include <vector>

#include "tests/support/random.h"
#include "tests/support/target.h"

namespace pullback::test {

struct LstmSpecs {
  pbk_tensor_spec y, hy, cy, tape, gate;
  pbk_tensor_spec grad_x, grad_h0, grad_c0;
  std::vector<pbk_tensor_spec> grad_params;
};

struct TapeSize {
  int64_t fixed = -1;
  int64_t per_row = -1;
  int64_t per_sequence = -1;
};

// The ops that it returns read its fields when they run.
struct LstmCall {
  Tensor x, h0, c0;
  std::vector<Tensor> params;
  pbk_lstm_options options = PBK_LSTM_OPTIONS_INIT;  // But for its tensors, which follow.
  Tensor batch_sizes, lengths, resets;
  uint32_t flags = 0;
  Tensor y, hy, cy, tape;
  std::vector<Tensor> gates;
  Tensor grad_y, grad_hy, grad_cy;
  Tensor grad_x, grad_h0, grad_c0;
  std::vector<Tensor> grad_params;

  Op Forward() const;
  Op Backward() const;
  Op Gates() const;
  Op BackwardFromGates() const;
  Op ForwardInfer(LstmSpecs& specs) const;
  Op BackwardInfer(LstmSpecs& specs) const;
  Op GatesInfer(LstmSpecs& specs) const;
  Op MeasureTape(TapeSize& size) const;

  // y, hy and cy, then the gradients.
  std::vector<Tensor> Results() const;
};

struct LstmCase {
  int64_t steps = 3;
  int64_t batch = 2;
  int64_t input = 4;
  int64_t hidden = 5;
  DLDataType dtype = kFloat32;
  int32_t layers = 1;
  bool bidirectional = false;
  bool bias = true;
  int64_t projection = 0;
  double dropout = 0;
  bool batch_first = false;
  Shape lengths;
  bool packed = false;  // Passes the lengths, which must descend from `steps`, as batch_sizes.
  bool resets = false;
  bool accumulate = false;
  bool float32_gradients = false;
  LayoutRule input_layout = NullStrides;
  LayoutRule output_layout = NullStrides;
};

// The shapes of the parameters, in nn.LSTM's order.
std::vector<Shape> ParamShapes(const LstmCase& config);

// Random parameters as nn.LSTM draws them, other inputs within [-1, 1], and NaN in all padding.
// To accumulate, grad_params hold random values. With a projection there are no gates.
LstmCall MakeLstm(const LstmCase& config, Random& random);
LstmCall MakeLstm(const LstmCase& config);

Shape DrawLengths(Random& random, int64_t steps, int64_t batch, bool packed);
// Shapes, dtypes, layouts and options together, with any optional tensor left out.
LstmCall DrawLstm(Random& random, int64_t largest);

// A copy whose outputs have memory of their own.
LstmCall WithFreshOutputs(LstmCall call);
// Runs the forward and the backward into fresh outputs.
LstmCall RunLstm(const LstmCall& call, const Target& target = DefaultTarget());

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_LSTM_CALL_H_
