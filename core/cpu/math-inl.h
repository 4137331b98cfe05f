// Elementary functions on vectors of float or double. Each keeps NaN, has the right limits at the
// infinities, and keeps its relative accuracy down to the subnormals. An error is given in units in
// the last place (ulp), holds on every target, and is checked by tests/machinery/math_test.cc.
//
// Highway's own fall short of that: its Exp, for one, turns NaN into 0.
#if defined(PULLBACK_CORE_CPU_MATH_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef PULLBACK_CORE_CPU_MATH_INL_H_
#undef PULLBACK_CORE_CPU_MATH_INL_H_
#else
#define PULLBACK_CORE_CPU_MATH_INL_H_
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <limits>
#include <numbers>

#include "core/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pullback::cpu::HWY_NAMESPACE {
namespace math {

template <class T>
inline constexpr bool kIsFloat = sizeof(T) == 4;
template <class T>
inline constexpr int kMantissaBits = std::numeric_limits<T>::digits - 1;
template <class T>
inline constexpr int kExponentBias = std::numeric_limits<T>::max_exponent - 1;

// ln(2) in two parts. The first is short enough for its product with any exponent to be exact. The
// second is written out, since libc++ knows ln(2) to only 53 bits, even as a long double.
inline constexpr double kLn2Head = 355.0 / 512;
inline constexpr double kLn2Tail = -2.1219444005469058277e-4;

// Adding this rounds to a whole number n, and leaves the exponent field of 2^n in the lowest bits.
template <class T>
inline constexpr T kRounder = 1.5 / std::numeric_limits<T>::epsilon() + kExponentBias<T>;

// e^x overflows a little below the first, and rounds to 0 a little above the second.
template <class T>
inline constexpr T kExpOverflow = kIsFloat<T> ? 89 : 710;
template <class T>
inline constexpr T kExpUnderflow = kIsFloat<T> ? -104 : -746;

// Each series ends where its next term is below rounding.

// (e^r - 1 - r) / r^2 = 1/2! + r/3! + ..., for |r| <= ln(2) / 2.
template <class T>
inline constexpr auto kExpSeries = [] {
  std::array<T, kIsFloat<T> ? 6 : 12> series{};
  double term = 1;
  for (size_t i = 0; i < series.size(); ++i) series[i] = static_cast<T>(term /= i + 2.0);
  return series;
}();

// (2 atanh(s) - 2s) / s^3 = 2/3 + 2/5 s^2 + ..., for |s| <= 0.172.
template <class T>
inline constexpr auto kAtanhSeries = [] {
  std::array<T, kIsFloat<T> ? 4 : 10> series{};
  for (size_t i = 0; i < series.size(); ++i) series[i] = static_cast<T>(2 / (2.0 * i + 3));
  return series;
}();

// erf(x) / x = 2 / sqrt(pi) * (1 - x^2 / (1! 3) + x^4 / (2! 5) - ...), for |x| <= 3/4.
template <class T>
inline constexpr auto kErfSeries = [] {
  std::array<T, kIsFloat<T> ? 8 : 15> series{};
  long double term = 2 * std::numbers::inv_sqrtpi_v<long double>;
  for (size_t i = 0; i < series.size(); ++i) {
    series[i] = static_cast<T>(term / (2 * i + 1));
    term /= -(i + 1.0L);
  }
  return series;
}();

// (x + centre) e^(x^2) erfc(x) as a polynomial in (x - centre) / (2 (x + centre)). It interpolates
// at the Chebyshev nodes of the range that x in [0, end] maps to. From `end` on, erfc rounds to 0.
template <class T>
struct ErfcFit;

template <>
struct ErfcFit<float> {
  static constexpr float kCentre = 3;
  static constexpr float kEnd = 10.5;
  static constexpr std::array kSeries{1.07400691F,   -1.76678893F,  2.36091379F,    -2.48373214F,
                                      1.91243324F,   -0.858797624F, -0.0779013967F, 0.394192915F,
                                      -0.127268413F, -0.170572982F};
};

template <>
struct ErfcFit<double> {
  static constexpr double kCentre = 4;
  static constexpr double kEnd = 28;
  static constexpr std::array kSeries{
      1.0959956610004911,    -1.953097458161764,    3.092834809060981,    -4.3268306505058558,
      5.2936254060411713,    -5.5683499916864167,   4.8884169547850539,   -3.3753668266386975,
      1.5646862227201904,    -0.143850986553133,    -0.46597333506943609, 0.36211400278909578,
      -0.014898659715554444, -0.15453128763538963,  0.076992709885387511, 0.04690468279823228,
      -0.055851613613957139, -0.011360622084022065, 0.033393320119629347, 0.0053982776495520745,
      -0.015627942265611396, -0.0067677858753811688};
};

// series[0] + series[1] x + ...
template <class D, class V, class Series>
HWY_INLINE V Polynomial(D d, V x, const Series& series) {
  V sum = hn::Set(d, series.back());
  HWY_UNROLL(24)
  for (int i = std::ssize(series) - 2; i >= 0; --i) sum = hn::MulAdd(sum, x, hn::Set(d, series[i]));
  return sum;
}

// Highway leaves NaN to the target, and x86's instructions return their second operand.
template <class V>
HWY_INLINE V MinKeepingNaN(V x, V limit) {
  return HWY_ARCH_X86 ? hn::Min(limit, x) : hn::IfThenElse(hn::Gt(x, limit), limit, x);
}

template <class V>
HWY_INLINE V MaxKeepingNaN(V x, V limit) {
  return HWY_ARCH_X86 ? hn::Max(limit, x) : hn::IfThenElse(hn::Lt(x, limit), limit, x);
}

// 2^n, from n + kRounder. It must be a normal number.
template <class D, class V>
HWY_INLINE V PowerOfTwo(D d, V rounded) {
  const auto bits = hn::BitCast(hn::RebindToUnsigned<D>(), rounded);
  return hn::BitCast(d, hn::ShiftLeft<kMantissaBits<hn::TFromD<D>>>(bits));
}

// x 2^n, from n + kRounder. The result may overflow or be subnormal, and is rounded once.
template <class D, class V>
HWY_INLINE V TimesPowerOfTwo(D d, V x, V rounded) {
  const V rounder = hn::Set(d, kRounder<hn::TFromD<D>>);
  const V n = hn::Sub(rounded, rounder);
#if HWY_MAJOR > 1 || HWY_MINOR >= 3
  if constexpr (HWY_TARGET == HWY_AVX3) return hn::MulByFloorPow2(x, n);  // One instruction.
#endif
  const V half = hn::MulAdd(n, hn::Set(d, 0.5), rounder);
  const V rest = hn::Add(hn::Sub(rounded, half), rounder);
  return hn::Mul(hn::Mul(x, PowerOfTwo(d, half)), PowerOfTwo(d, rest));
}

// Clamps each x, and writes e^x as 2^n (1 + f), with f = e^r - 1 and x = n ln(2) + r. It gives
// n + kRounder and f. This is one long chain, of which a processor overlaps few by itself, so the
// vectors go through each link together.
template <class D, class V, int kCount, class T = hn::TFromD<D>>
HWY_INLINE void SplitExp(D d, const V (&x)[kCount], T lowest, T highest, V (&rounded)[kCount],
                         V (&f)[kCount]) {
  const V rounder = hn::Set(d, kRounder<T>);
  V r[kCount];
  HWY_UNROLL(4)
  for (int i = 0; i < kCount; ++i) {
    r[i] = MaxKeepingNaN(MinKeepingNaN(x[i], hn::Set(d, highest)), hn::Set(d, lowest));
    rounded[i] = hn::MulAdd(r[i], hn::Set(d, std::numbers::log2e_v<T>), rounder);
    const V n = hn::Sub(rounded[i], rounder);
    r[i] = hn::NegMulAdd(n, hn::Set(d, kLn2Head), r[i]);
    r[i] = hn::NegMulAdd(n, hn::Set(d, kLn2Tail), r[i]);
    f[i] = hn::Set(d, kExpSeries<T>.back());
  }
  HWY_UNROLL(12)
  for (int term = kExpSeries<T>.size() - 2; term >= 0; --term) {
    HWY_UNROLL(4)
    for (int i = 0; i < kCount; ++i) f[i] = hn::MulAdd(f[i], r[i], hn::Set(d, kExpSeries<T>[term]));
  }
  HWY_UNROLL(4)
  for (int i = 0; i < kCount; ++i) f[i] = hn::MulAdd(hn::Mul(r[i], r[i]), f[i], r[i]);
}

// ln(x) + addend, for a small addend. With x = 2^n (1 + f) and s = f / (2 + f), ln(1 + f) is
// 2 atanh(s), and 2s = f - s f.
template <class D, class V>
HWY_INLINE V LogPlus(D d, V x, V addend) {
  using T = hn::TFromD<D>;
  const hn::RebindToUnsigned<D> bits;
  const V one = hn::Set(d, 1);
  const auto subnormal = hn::Lt(x, hn::Set(d, std::numeric_limits<T>::min()));
  const V normal = hn::Mul(x, hn::IfThenElse(subnormal, hn::Set(d, 0x1p64), one));
  // The exponent field of about x sqrt(2), so that 1 + f lies between sqrt(1/2) and sqrt(2).
  const auto carry =
      hn::Sub(hn::BitCast(bits, one), hn::BitCast(bits, hn::Set(d, std::numbers::sqrt2_v<T> / 2)));
  const auto field = hn::ShiftRight<kMantissaBits<T>>(hn::Add(hn::BitCast(bits, normal), carry));
  const auto excess = hn::Sub(hn::ShiftLeft<kMantissaBits<T>>(field), hn::BitCast(bits, one));
  const V f = hn::Sub(hn::BitCast(d, hn::Sub(hn::BitCast(bits, normal), excess)), one);
  const V rounded = hn::Or(hn::BitCast(d, field), hn::Set(d, kRounder<T> - kExponentBias<T>));
  const V n = hn::Sub(
      rounded, hn::IfThenElse(subnormal, hn::Set(d, kRounder<T> + 64), hn::Set(d, kRounder<T>)));

  const V s = hn::Div(f, hn::Add(f, hn::Set(d, 2)));
  const V s2 = hn::Mul(s, s);
  const V shortfall = hn::NegMulAdd(s2, Polynomial(d, s2, kAtanhSeries<T>), f);
  const V small = hn::NegMulAdd(s, shortfall, hn::MulAdd(n, hn::Set(d, kLn2Tail), addend));
  V log = hn::MulAdd(n, hn::Set(d, kLn2Head), hn::Add(f, small));
  log = hn::IfThenElse(hn::Lt(x, hn::Inf(d)), log, x);
  log = hn::IfThenElse(hn::Eq(x, hn::Zero(d)), hn::Neg(hn::Inf(d)), log);
  return hn::IfThenElse(hn::Lt(x, hn::Zero(d)), hn::NaN(d), log);
}

}  // namespace math

// Replaces each x by e^x, within 1.5 ulp.
template <class D, class V, int kCount>
HWY_INLINE void Exp(D d, V (&x)[kCount]) {
  using T = hn::TFromD<D>;
  V rounded[kCount];
  V f[kCount];
  math::SplitExp(d, x, math::kExpUnderflow<T>, math::kExpOverflow<T>, rounded, f);
  HWY_UNROLL(4)
  for (int i = 0; i < kCount; ++i) {
    // Masked scores are common, and a product that underflows is slow on Intel's processors.
    const auto vanishes = hn::Lt(x[i], hn::Set(d, math::kExpUnderflow<T>));
    const V mantissa = hn::IfThenZeroElse(vanishes, hn::Add(f[i], hn::Set(d, 1)));
    x[i] = math::TimesPowerOfTwo(d, mantissa, rounded[i]);
  }
}

template <class D>
HWY_INLINE hn::Vec<D> Exp(D d, hn::Vec<D> x) {
  hn::Vec<D> values[] = {x};
  Exp(d, values);
  return values[0];
}

// Replaces x[i] by e^x[i] + addends[i], where an addend is 1 or -1, within 2 ulp. It is the quick
// form for gates: it stops growing at x = 88 (709 in double), where they have long saturated.
template <class D, class V, int kCount>
HWY_INLINE void ExpPlus(D d, V (&x)[kCount], const std::array<int, 4>& addends) {
  using T = hn::TFromD<D>;
  static_assert(kCount <= 4);
  V rounded[kCount];
  V f[kCount];
  math::SplitExp(d, x, T{-64}, math::kExpOverflow<T> - 1, rounded, f);
  HWY_UNROLL(4)
  for (int i = 0; i < kCount; ++i) {
    const V power = math::PowerOfTwo(d, rounded[i]);
    x[i] = hn::MulAdd(power, f[i], hn::Add(power, hn::Set(d, addends[i])));
  }
}

// e^x - 1, within 2 ulp.
template <class D>
HWY_INLINE hn::Vec<D> Expm1(D d, hn::Vec<D> x) {
  using T = hn::TFromD<D>;
  hn::Vec<D> rounded[1];
  hn::Vec<D> f[1];
  math::SplitExp(d, {x}, T{-64}, math::kExpOverflow<T>, rounded, f);
  // 2^n may overflow where the result does not, so a large one is computed by halves.
  const auto one = hn::Set(d, 1);
  const auto large = hn::Gt(x, one);
  const auto power = math::PowerOfTwo(d, hn::Sub(rounded[0], hn::IfThenElseZero(large, one)));
  const auto part =
      hn::MulAdd(power, f[0], hn::Sub(power, hn::IfThenElse(large, hn::Set(d, 0.5), one)));
  return hn::CopySign(hn::Add(part, hn::IfThenElseZero(large, part)), x);
}

// ln(x), within 1.5 ulp.
template <class D>
HWY_INLINE hn::Vec<D> Log(D d, hn::Vec<D> x) {
  return math::LogPlus(d, x, hn::Zero(d));
}

// ln(1 + x), within 1.5 ulp.
template <class D>
HWY_INLINE hn::Vec<D> Log1p(D d, hn::Vec<D> x) {
  const auto one = hn::Set(d, 1);
  const auto sum = hn::Add(x, one);
  const auto rounded_off = hn::Sub(x, hn::Sub(sum, one));
  return hn::CopySign(math::LogPlus(d, sum, hn::Div(rounded_off, sum)), x);
}

// 1 / (1 + e^-x), within 3 ulp. Its derivative is Sigmoid(x) Sigmoid(-x): s - s^2 cancels to 0 for
// a large x.
template <class D>
HWY_INLINE hn::Vec<D> Sigmoid(D d, hn::Vec<D> x) {
  const auto one = hn::Set(d, 1);
  const auto e = Exp(d, hn::Neg(hn::Abs(x)));
  return hn::Div(hn::IfThenElse(hn::Lt(x, hn::Zero(d)), e, one), hn::Add(e, one));
}

// tanh(x), from e = e^2x - 1 as ExpPlus gives it.
template <class D>
HWY_INLINE hn::Vec<D> TanhFrom(D d, hn::Vec<D> e) {
  return hn::Div(e, hn::Add(e, hn::Set(d, 2)));
}

// tanh(x), within 3 ulp.
template <class D>
HWY_INLINE hn::Vec<D> Tanh(D d, hn::Vec<D> x) {
  hn::Vec<D> e[] = {hn::Abs(hn::Add(x, x))};
  ExpPlus(d, e, {-1});
  return hn::CopySign(TanhFrom(d, e[0]), x);
}

// e^(-scale x^2), for a scale of 1 or 1/2, within 2 ulp. Exp of the rounded square would be off by
// as many ulp as the square is large.
template <class D>
HWY_INLINE hn::Vec<D> Gaussian(D d, hn::Vec<D> x, hn::TFromD<D> scale) {
  x = math::MinKeepingNaN(hn::Abs(x), hn::Set(d, 64));
  const auto square = hn::Mul(x, x);
  auto rounded_off = hn::MulSub(x, x, square);
  if constexpr (!HWY_NATIVE_FMA) {
    // The upper half of x's digits, whose square is exact.
    constexpr int kDropped = math::kMantissaBits<hn::TFromD<D>> / 2 + 1;
    const hn::RebindToUnsigned<D> bits;
    const auto head =
        hn::BitCast(d, hn::ShiftLeft<kDropped>(hn::ShiftRight<kDropped>(hn::BitCast(bits, x))));
    rounded_off = hn::MulAdd(hn::Sub(x, head), hn::Add(x, head), hn::MulSub(head, head, square));
  }
  const auto factor = hn::Set(d, -scale);
  const auto e = Exp(d, hn::Mul(square, factor));
  return hn::MulAdd(e, hn::Mul(rounded_off, factor), e);
}

// e^(x^2) erfc(x) for x >= 0, within 6 ulp until erfc rounds to 0, and constant from there on. It
// varies slowly, so x may be a rounded one: the lower tail of the normal distribution at z is
// Gaussian(z, 1/2) ScaledErfc(|z| / sqrt(2)) / 2.
template <class D>
HWY_INLINE hn::Vec<D> ScaledErfc(D d, hn::Vec<D> x) {
  using Fit = math::ErfcFit<hn::TFromD<D>>;
  x = math::MinKeepingNaN(x, hn::Set(d, Fit::kEnd));
  const auto sum = hn::Add(x, hn::Set(d, Fit::kCentre));
  if constexpr (math::kIsFloat<hn::TFromD<D>>) {  // One division is exact enough here.
    const auto inverse = hn::Div(hn::Set(d, 1), sum);
    const auto t = hn::Mul(hn::MulSub(x, hn::Set(d, 0.5), hn::Set(d, Fit::kCentre / 2)), inverse);
    return hn::Mul(math::Polynomial(d, t, Fit::kSeries), inverse);
  }
  const auto t = hn::Div(hn::Sub(x, hn::Set(d, Fit::kCentre)), hn::Add(sum, sum));
  return hn::Div(math::Polynomial(d, t, Fit::kSeries), sum);
}

// 1 - erf(x), within 8 ulp.
template <class D>
HWY_INLINE hn::Vec<D> Erfc(D d, hn::Vec<D> x) {
  const auto tail = hn::Mul(Gaussian(d, x, 1), ScaledErfc(d, hn::Abs(x)));
  return hn::IfThenElse(hn::Lt(x, hn::Zero(d)), hn::Sub(hn::Set(d, 2), tail), tail);
}

// erf(x), within 3 ulp.
template <class D>
HWY_INLINE hn::Vec<D> Erf(D d, hn::Vec<D> x) {
  const auto size = hn::Abs(x);
  const auto near =
      hn::Mul(size, math::Polynomial(d, hn::Mul(x, x), math::kErfSeries<hn::TFromD<D>>));
  const auto far = hn::Sub(hn::Set(d, 1), Erfc(d, size));
  return hn::CopySign(hn::IfThenElse(hn::Lt(size, hn::Set(d, 0.75)), near, far), x);
}

}  // namespace pullback::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // PULLBACK_CORE_CPU_MATH_INL_H_
