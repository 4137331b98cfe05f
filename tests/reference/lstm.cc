#include "tests/reference/lstm.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace pullback::reference {
namespace {

using Vector = std::vector<double>;
using Span = std::span<double>;
using ConstSpan = std::span<const double>;

// Row number `row` of an array whose leading axes are flattened.
template <class AnyArray>
auto Row(AnyArray& array, int64_t row) {
  return std::span(array.values).subspan(row * array.shape.back(), array.shape.back());
}

Vector Copy(ConstSpan values) { return {values.begin(), values.end()}; }

void AddTo(Span sum, ConstSpan term) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += term[i];
}

// out = w in.
Vector Linear(const Array& w, ConstSpan in) {
  Vector out(w.shape[0]);
  for (int64_t row = 0; row < w.shape[0]; ++row) {
    const ConstSpan weights = Row(w, row);
    for (size_t i = 0; i < in.size(); ++i) out[row] += weights[i] * in[i];
  }
  return out;
}

// Adds to grad_w, and returns the gradient of `in`.
Vector LinearBackward(ConstSpan grad_out, const Array& w, ConstSpan in, Array& grad_w) {
  Vector grad_in(in.size());
  for (int64_t row = 0; row < w.shape[0]; ++row) {
    const ConstSpan weights = Row(w, row);
    const Span grad_weights = Row(grad_w, row);
    for (size_t i = 0; i < in.size(); ++i) {
      grad_in[i] += grad_out[row] * weights[i];
      grad_weights[i] += grad_out[row] * in[i];
    }
  }
  return grad_in;
}

double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

// The run of one cell, which is a layer in one direction, over one row of the batch.
struct Run {
  const Lstm& lstm;
  int64_t layer;
  int64_t direction;
  int64_t b;

  int64_t steps = lstm.x.shape[0];
  int64_t batch = lstm.x.shape[1];
  int64_t hidden = lstm.c0.shape[2];
  int64_t length = lstm.lengths.empty() ? steps : lstm.lengths[b];
  int64_t cell = layer * lstm.directions + direction;
  int64_t state_row = cell * batch + b;

  int64_t params_per_cell = std::ssize(lstm.params) / (lstm.layers * lstm.directions);
  bool has_bias = params_per_cell >= 4;
  bool has_projection = params_per_cell % 2 == 1;
  int64_t w_ih = cell * params_per_cell;
  int64_t w_hh = w_ih + 1;
  int64_t b_ih = w_ih + 2;
  int64_t b_hh = w_ih + 3;
  int64_t w_hr = w_ih + params_per_cell - 1;

  int64_t TimeOfStep(int64_t step) const { return direction == 0 ? step : steps - 1 - step; }
  int64_t SequenceRow(int64_t t) const { return t * batch + b; }
  int64_t SavedRow(int64_t t) const { return (cell * steps + t) * batch + b; }
  bool IsReset(int64_t t) const {
    return lstm.resets.size() > 0 && lstm.resets[SequenceRow(t)] != 0;
  }

  // The h or c that the live step at time t starts from.
  Vector StateBefore(int64_t t, const Array& initial, const Array& saved) const {
    if (IsReset(t)) return Vector(initial.shape.back());
    const int64_t before = direction == 0 ? t - 1 : t + 1;
    const bool is_first = before < 0 || before >= length;
    return Copy(is_first ? Row(initial, state_row) : Row(saved, SavedRow(before)));
  }
};

void Step(const Run& run, int64_t t, ConstSpan x, Vector& h, Vector& c, LstmSaved& saved) {
  const std::vector<Array>& params = run.lstm.params;
  Vector z = Linear(params[run.w_ih], x);
  AddTo(z, Linear(params[run.w_hh], h));
  if (run.has_bias) {
    AddTo(z, params[run.b_ih].values);
    AddTo(z, params[run.b_hh].values);
  }
  h.resize(run.hidden);
  for (int64_t u = 0; u < run.hidden; ++u) {
    const int64_t at = run.SavedRow(t) * run.hidden + u;
    const double i = saved[kI][at] = Sigmoid(z[u]);
    const double f = saved[kF][at] = Sigmoid(z[run.hidden + u]);
    const double j = saved[kJ][at] = std::tanh(z[2 * run.hidden + u]);
    const double o = saved[kO][at] = Sigmoid(z[3 * run.hidden + u]);
    c[u] = f * c[u] + i * j;
    saved[kTanhC][at] = std::tanh(c[u]);
    h[u] = o * saved[kTanhC][at];
  }
  if (run.has_projection) h = Linear(params[run.w_hr], h);
}

// Turns grad_h and grad_c into those of the state before the step, and returns the gradient of x.
Vector StepBackward(const Run& run, int64_t t, ConstSpan x, const LstmSaved& saved, Vector& grad_h,
                    Vector& grad_c, std::vector<Array>& grad_params) {
  const std::vector<Array>& params = run.lstm.params;
  const auto row = [&](Saved which) { return Row(saved[which], run.SavedRow(t)); };
  const Vector h = run.StateBefore(t, run.lstm.h0, saved[kH]);
  const Vector c = run.StateBefore(t, run.lstm.c0, saved[kC]);
  if (run.has_projection) {
    Vector unprojected(run.hidden);
    for (int64_t u = 0; u < run.hidden; ++u) unprojected[u] = row(kO)[u] * row(kTanhC)[u];
    grad_h = LinearBackward(grad_h, params[run.w_hr], unprojected, grad_params[run.w_hr]);
  }
  Vector grad_z(4 * run.hidden);
  for (int64_t u = 0; u < run.hidden; ++u) {
    const double i = row(kI)[u];
    const double f = row(kF)[u];
    const double j = row(kJ)[u];
    const double o = row(kO)[u];
    const double tanh_c = row(kTanhC)[u];
    grad_c[u] += grad_h[u] * o * (1 - tanh_c * tanh_c);
    grad_z[u] = grad_c[u] * j * i * (1 - i);
    grad_z[run.hidden + u] = grad_c[u] * c[u] * f * (1 - f);
    grad_z[2 * run.hidden + u] = grad_c[u] * i * (1 - j * j);
    grad_z[3 * run.hidden + u] = grad_h[u] * tanh_c * o * (1 - o);
    grad_c[u] *= f;
  }
  if (run.has_bias) {
    AddTo(grad_params[run.b_ih].values, grad_z);
    AddTo(grad_params[run.b_hh].values, grad_z);
  }
  grad_h = LinearBackward(grad_z, params[run.w_hh], h, grad_params[run.w_hh]);
  return LinearBackward(grad_z, params[run.w_ih], x, grad_params[run.w_ih]);
}

void Clear(Vector& h, Vector& c) {
  std::ranges::fill(h, 0);
  std::ranges::fill(c, 0);
}

void RunForward(const Run& run, const Array& input, LstmSaved& saved, LstmOutputs& outputs) {
  Vector h = Copy(Row(run.lstm.h0, run.state_row));
  Vector c = Copy(Row(run.lstm.c0, run.state_row));
  for (int64_t step = 0; step < run.steps; ++step) {
    const int64_t t = run.TimeOfStep(step);
    if (t < run.length) {
      if (run.IsReset(t)) Clear(h, c);
      Step(run, t, Row(input, run.SequenceRow(t)), h, c, saved);
    }
    std::ranges::copy(h, Row(saved[kH], run.SavedRow(t)).begin());
    std::ranges::copy(c, Row(saved[kC], run.SavedRow(t)).begin());
  }
  std::ranges::copy(h, Row(outputs.hy, run.state_row).begin());
  std::ranges::copy(c, Row(outputs.cy, run.state_row).begin());
}

// grad.y is the gradient of this layer's output, and gradients.x that of its input.
void RunBackward(const Run& run, const Array& input, const LstmSaved& saved,
                 const LstmOutputs& grad, LstmGradients& gradients) {
  Vector grad_h = Copy(Row(grad.hy, run.state_row));
  Vector grad_c = Copy(Row(grad.cy, run.state_row));
  for (int64_t step = run.steps - 1; step >= 0; --step) {
    const int64_t t = run.TimeOfStep(step);
    if (t >= run.length) continue;
    const int64_t row = run.SequenceRow(t);
    AddTo(grad_h, Row(grad.y, row).subspan(run.direction * grad_h.size()));
    AddTo(Row(gradients.x, row),
          StepBackward(run, t, Row(input, row), saved, grad_h, grad_c, gradients.params));
    if (run.IsReset(t)) Clear(grad_h, grad_c);
  }
  std::ranges::copy(grad_h, Row(gradients.h0, run.state_row).begin());
  std::ranges::copy(grad_c, Row(gradients.c0, run.state_row).begin());
}

std::vector<Run> RunsOfLayer(const Lstm& lstm, int64_t layer) {
  std::vector<Run> runs;
  for (int64_t direction = 0; direction < lstm.directions; ++direction) {
    for (int64_t b = 0; b < lstm.x.shape[1]; ++b) runs.push_back({lstm, layer, direction, b});
  }
  return runs;
}

// [T, B, D*P]: the directions side by side, and 0 at dead steps.
Array LayerOutput(const Lstm& lstm, int64_t layer, const LstmSaved& saved) {
  const int64_t width = lstm.h0.shape[2];
  Array output = Zeros({lstm.x.shape[0], lstm.x.shape[1], lstm.directions * width});
  for (const Run& run : RunsOfLayer(lstm, layer)) {
    for (int64_t t = 0; t < run.length; ++t) {
      std::ranges::copy(Row(saved[kH], run.SavedRow(t)),
                        Row(output, run.SequenceRow(t)).begin() + run.direction * width);
    }
  }
  return output;
}

// Dropout is its own backward.
Array Dropout(const Lstm& lstm, int64_t layer, Array output) {
  const int64_t batch = output.shape[1];
  const int64_t width = output.shape[2];
  for (int64_t i = 0; i < output.size(); ++i) {
    output[i] *= DropoutFactor(lstm, layer, i / width / batch, i / width % batch, i % width);
  }
  return output;
}

Array LayerInput(const Lstm& lstm, int64_t layer, const LstmSaved& saved) {
  return layer == 0 ? lstm.x : Dropout(lstm, layer - 1, LayerOutput(lstm, layer - 1, saved));
}

}  // namespace

double DropoutFactor(const Lstm& lstm, int64_t layer, int64_t t, int64_t b, int64_t unit) {
  uint64_t bits = lstm.seed;
  for (const int64_t counter : {layer, t, b, unit}) {
    // Output number `counter` of the SplitMix64 stream that `bits` seeds.
    bits += static_cast<uint64_t>(counter + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    bits ^= bits >> 31;
  }
  const bool is_kept = static_cast<double>(bits >> 11) * 0x1p-53 >= lstm.dropout;
  return is_kept ? 1 / (1 - lstm.dropout) : 0;
}

LstmOutputs LstmForward(const Lstm& lstm, LstmSaved& saved) {
  for (int which = 0; which < kSavedCount; ++which) {
    const Shape& state = which == kH ? lstm.h0.shape : lstm.c0.shape;
    saved[which] = Zeros({state[0], lstm.x.shape[0], state[1], state[2]});
  }
  LstmOutputs outputs{.y = {}, .hy = lstm.h0, .cy = lstm.c0};
  for (int64_t layer = 0; layer < lstm.layers; ++layer) {
    const Array input = LayerInput(lstm, layer, saved);
    for (const Run& run : RunsOfLayer(lstm, layer)) RunForward(run, input, saved, outputs);
  }
  outputs.y = LayerOutput(lstm, lstm.layers - 1, saved);
  return outputs;
}

LstmGradients LstmBackward(const Lstm& lstm, const LstmSaved& saved, const LstmOutputs& grad) {
  LstmGradients gradients{.x = {}, .h0 = grad.hy, .c0 = grad.cy, .params = {}};
  for (const Array& param : lstm.params) gradients.params.push_back(Zeros(param.shape));
  LstmOutputs layer_grad = grad;
  for (int64_t layer = lstm.layers - 1; layer >= 0; --layer) {
    const Array input = LayerInput(lstm, layer, saved);
    gradients.x = Zeros(input.shape);
    for (const Run& run : RunsOfLayer(lstm, layer)) {
      RunBackward(run, input, saved, layer_grad, gradients);
    }
    if (layer > 0) layer_grad.y = Dropout(lstm, layer - 1, gradients.x);
  }
  return gradients;
}

}  // namespace pullback::reference
