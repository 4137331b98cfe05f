#include "core/cpu/lstm/cell.h"

#include <array>
#include <limits>
#include <numbers>

#include "core/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/lstm/cell.cc"
#include <hwy/foreach_target.h>

#include "core/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pullback::cpu::HWY_NAMESPACE {

// 1/2!, 1/3! and so on, until the next term is below rounding for |r| <= ln(2) / 2.
template <class T>
inline constexpr auto kExpSeries = [] {
  std::array<T, sizeof(T) == 4 ? 6 : 12> series{};
  double term = 1;
  for (size_t i = 0; i < series.size(); ++i) series[i] = static_cast<T>(term /= i + 2.0);
  return series;
}();

// e^x - 1 = 2^n (e^r - 1) + (2^n - 1), where x = n ln(2) + r. Unlike Highway's, it keeps NaN and
// takes any x: beyond the clamp both activations have saturated.
template <class D, class V>
HWY_INLINE V Expm1(D d, V x) {
  using T = hn::TFromD<D>;
  constexpr int kMantissaBits = std::numeric_limits<T>::digits - 1;
  constexpr int kExponentBias = std::numeric_limits<T>::max_exponent - 1;
  const V highest = hn::Set(d, sizeof(T) == 4 ? 88 : 709);
  const V lowest = hn::Set(d, -64);
  x = hn::IfThenElse(hn::Gt(x, highest), highest, x);
  x = hn::IfThenElse(hn::Lt(x, lowest), lowest, x);

  // Adding this rounds to a whole number, and leaves the exponent of 2^n in the lowest bits.
  const V rounder = hn::Set(d, static_cast<T>(1.5 * (1ULL << kMantissaBits) + kExponentBias));
  const V rounded = hn::MulAdd(x, hn::Set(d, std::numbers::log2e_v<T>), rounder);
  const V n = hn::Sub(rounded, rounder);
  const V power =
      hn::BitCast(d, hn::ShiftLeft<kMantissaBits>(hn::BitCast(hn::RebindToUnsigned<D>(), rounded)));

  // The first part of ln(2) is short enough for its product with n to be exact.
  constexpr long double kLn2Head = 355.0L / 512;
  constexpr long double kLn2Tail = std::numbers::ln2_v<long double> - kLn2Head;
  V r = hn::NegMulAdd(n, hn::Set(d, static_cast<T>(kLn2Head)), x);
  r = hn::NegMulAdd(n, hn::Set(d, static_cast<T>(kLn2Tail)), r);

  V series = hn::Set(d, kExpSeries<T>.back());
  HWY_UNROLL(12)
  for (int i = kExpSeries<T>.size() - 2; i >= 0; --i) {
    series = hn::MulAdd(series, r, hn::Set(d, kExpSeries<T>[i]));
  }
  return hn::MulAdd(power, hn::MulAdd(hn::Mul(r, r), series, r), hn::Sub(power, hn::Set(d, 1)));
}

template <class D, class V>
HWY_INLINE V Sigmoid(D d, V x) {
  return hn::Div(hn::Set(d, 1), hn::Add(Expm1(d, hn::Neg(x)), hn::Set(d, 2)));
}

template <class D, class V>
HWY_INLINE V Tanh(D d, V x) {
  const V e = Expm1(d, hn::Add(x, x));
  return hn::Div(e, hn::Add(e, hn::Set(d, 2)));
}

// Short loops, so that the processor sees several of their long chains at once.
template <class T>
void Forward(const ForwardRow<T>& given) {
  const ForwardRow<T> row = given;  // Stores cannot alias a local copy.
  const hn::ScalableTag<T> d;
  const int64_t hidden = row.hidden;
  const auto before_activation = [&](int64_t at, auto lanes) HWY_ATTR {
    return hn::Add(Read(d, row.gates + at, lanes), Read(d, row.bias + at, lanes));
  };
  ForEachVector(d, 2 * hidden, [&](int64_t at, auto lanes) HWY_ATTR {
    Write(Sigmoid(d, before_activation(at, lanes)), d, row.gates + at, lanes);
  });
  ForEachVector(d, hidden, [&](int64_t at, auto lanes) HWY_ATTR {
    const auto g = Tanh(d, before_activation(2 * hidden + at, lanes));
    const auto o = Sigmoid(d, before_activation(3 * hidden + at, lanes));
    const auto i = Read(d, row.gates + at, lanes);
    const auto f = Read(d, row.gates + hidden + at, lanes);
    const auto c = hn::MulAdd(f, Read(d, row.c + at, lanes), hn::Mul(i, g));
    Write(g, d, row.gates + 2 * hidden + at, lanes);
    Write(o, d, row.gates + 3 * hidden + at, lanes);
    Write(c, d, row.c + at, lanes);
    Write(c, d, row.saved_c + at, lanes);
  });
  ForEachVector(d, hidden, [&](int64_t at, auto lanes) HWY_ATTR {
    const auto o = Read(d, row.gates + 3 * hidden + at, lanes);
    Write(hn::Mul(o, Tanh(d, Read(d, row.c + at, lanes))), d, row.m + at, lanes);
  });
}

// With s = sigmoid(x), ds/dx = s - s^2; with t = tanh(x), dt/dx = 1 - t^2.
template <class T>
void Backward(const BackwardRow<T>& given) {
  const BackwardRow<T> row = given;
  const hn::ScalableTag<T> d;
  using V = hn::Vec<decltype(d)>;
  const auto through_sigmoid = [](V grad, V s)
                                   HWY_ATTR { return hn::Mul(grad, hn::NegMulAdd(s, s, s)); };
  const auto through_tanh = [&](V grad, V t) HWY_ATTR {
    return hn::Mul(grad, hn::NegMulAdd(t, t, hn::Set(d, 1)));
  };
  ForEachVector(d, row.hidden, [&](int64_t at, auto lanes) HWY_ATTR {
    const auto read = [&](const T* from) HWY_ATTR { return Read(d, from + at, lanes); };
    const auto write = [&](V value, T* to) HWY_ATTR { Write(value, d, to + at, lanes); };
    const V i = read(row.gates);
    const V f = read(row.gates + row.hidden);
    const V g = read(row.gates + 2 * row.hidden);
    const V o = read(row.gates + 3 * row.hidden);
    const V tanh_c = row.tanh_c != nullptr ? read(row.tanh_c) : Tanh(d, read(row.c));
    const V grad_m = hn::Add(read(row.grad_m), read(row.more_grad_m));
    const V grad_c = hn::Add(read(row.grad_c), through_tanh(hn::Mul(grad_m, o), tanh_c));
    write(through_sigmoid(hn::Mul(grad_c, g), i), row.grad_gates);
    write(through_sigmoid(hn::Mul(grad_c, read(row.previous_c)), f), row.grad_gates + row.hidden);
    write(through_tanh(hn::Mul(grad_c, i), g), row.grad_gates + 2 * row.hidden);
    write(through_sigmoid(hn::Mul(grad_m, tanh_c), o), row.grad_gates + 3 * row.hidden);
    write(hn::Mul(grad_c, f), row.grad_c);
    if (row.m != nullptr) write(hn::Mul(o, tanh_c), row.m);
  });
}

template <class Stored, class T = Wide<Stored>>
void Emit(int64_t n, T* h, T* y) {
  const hn::ScalableTag<T> d;
  ForEachVector(d, n, [&](int64_t at, auto lanes) HWY_ATTR {
    const auto rounded = Widen(d, Narrow<Stored>(Read(d, h + at, lanes)));
    if constexpr (sizeof(Stored) == 2) Write(rounded, d, h + at, lanes);
    Write(rounded, d, y + at, lanes);
  });
}

template <class T>
void TanhOf(int64_t n, const T* x, T* y) {
  const hn::ScalableTag<T> d;
  ForEachVector(d, n, [&](int64_t at, auto lanes) HWY_ATTR {
    Write(Tanh(d, Read(d, x + at, lanes)), d, y + at, lanes);
  });
}

template <class T>
CellKernels<T> MakeCellKernels(DType stored) {
  CellKernels<T> kernels{&Forward<T>, &Backward<T>, &Emit<T>, &TanhOf<T>};
  if constexpr (sizeof(T) == 4) {
    if (stored == kFloat16) kernels.emit = &Emit<Float16>;
    if (stored == kBFloat16) kernels.emit = &Emit<BFloat16>;
  }
  return kernels;
}

}  // namespace pullback::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pullback::cpu {

template <class T>
CellKernels<T> CellKernels<T>::For(Isa isa, DType stored) {
  return PULLBACK_DISPATCH(isa, MakeCellKernels<T>)(stored);
}

template struct CellKernels<float>;
template struct CellKernels<double>;

}  // namespace pullback::cpu
#endif
