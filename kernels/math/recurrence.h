// Runs the three-term recurrence of a family of orthogonal polynomials.
//
// Its rounding errors grow as fast as the square of the degree. So float32 runs it in float64, and
// float64 carries each term's error in a second word.
#pragma once

#include "kernels/math/double_word.h"
#include "kernels/math/scaled.h"
#include "kernels/math/values.h"

namespace lanewise::math {

inline constexpr int kMaxDegree = 1024;

// divisor p[k + 1] = (slope x + offset) p[k] - back p[k - 1], from p[0] = 1. All are whole
// numbers. The divisor is k + 1, or else it is 1 and the slope is a power of two.
struct RecurrenceStep {
  bool HasExactFactor() const { return !divides && offset == 0; }

  double slope;
  double offset = 0;
  double back = 1;
  bool divides = false;
};

struct Reciprocals {
  double of[kMaxDegree + 1];
};

inline constexpr Reciprocals kReciprocals = []() consteval {
  Reciprocals table = {};
  for (int k = 1; k <= kMaxDegree; ++k) table.of[k] = 1.0 / k;
  return table;
}();

// The arithmetic on terms, which are float64 lanes W, or two words of them.
template <FloatLanes W>
struct PlainTerms {
  using Term = W;

  static Term Of(W x) { return x; }
  static W Leading(Term p) { return p; }
  static W Value(Term p) { return p; }
  static Term Factor(W x, RecurrenceStep step) { return Fma(x, step.slope, step.offset); }

  static Term Next(W x, RecurrenceStep step, int k, Term p, Term previous) {
    const W sum = Fma(Factor(x, step), p, previous * -step.back);
    return step.divides ? sum * kReciprocals.of[k + 1] : sum;
  }
};

// The words are never normalised, so the first runs the plain recurrence and the second trails it.
template <FloatLanes W>
struct CompensatedTerms {
  using Term = DoubleWord<W>;

  static Term Of(W x) { return {x, 0}; }
  static W Leading(Term p) { return p.hi; }
  static W Value(Term p) { return Rounded(p); }

  static Term Factor(W x, RecurrenceStep step) {
    const Term product = TwoProduct(x, W(step.slope));
    if (step.HasExactFactor()) return Of(product.hi);
    if (step.offset == 0) return product;
    const Term sum = TwoSum(product.hi, W(step.offset));
    return {sum.hi, sum.lo + product.lo};
  }

  static Term Next(W x, RecurrenceStep step, int k, Term p, Term previous) {
    const Term factor = Factor(x, step);
    const W back = step.back;
    // TwoSum of the rounded products, but its shares are taken off the exact ones.
    const W first = factor.hi * p.hi;
    const W sum = first - back * previous.hi;
    const W second_share = first - sum;
    W first_error = Fma(factor.hi, p.hi, -(sum + second_share));
    if (!step.HasExactFactor()) first_error = Fma(factor.lo, p.hi, first_error);
    const W second_error = Fma(back, -previous.hi, second_share);
    const W error = Fma(factor.hi, p.lo, first_error + Fma(back, -previous.lo, second_error));
    if (!step.divides) return {sum, error};
    const W inverse = kReciprocals.of[k + 1];
    const W quotient = sum * inverse;
    return {quotient, (Fma(quotient, -(k + 1.0), sum) + error) * inverse};
  }
};

// p[n](x) for 1 <= n <= kMaxDegree, where `step_from(k)` leads from p[k] to p[k + 1]. If terms
// `kMayBeLarge`, those give up a power of two, so that a result that overflows still has its sign.
template <class Terms, bool kMayBeLarge, FloatLanes W, FloatLanes V, class StepFrom>
W RunRecurrence(W x, V n, RecurrenceStep first, StepFrom step_from) {
  constexpr double kLarge = 0x1p400;
  constexpr int kShrinkBits = 532;
  auto previous = Terms::Of(1);
  auto p = Terms::Factor(x, first);
  // Unless they may be large, terms are finite.
  const auto value_of = [](auto term) {
    const W leading = Terms::Leading(term);
    return kMayBeLarge ? Select(IsFinite(leading), Terms::Value(term), leading)
                       : Terms::Value(term);
  };
  // Lanes run on past their degree, so that no step waits for a selection.
  W value = value_of(p);
  W exponent = 0;
  // Converting k in each step would cost a GPU more than the step.
  double real_k = 1;
  ScalarOf<V> lane_k = 1;
  const V last_k = n - 1;
  int k = 1;
  const auto step = [&] {
    if (!Any(last_k >= lane_k)) return false;
    const MaskOf<W> active(last_k >= lane_k);
    const auto large = active & (Magnitude(Terms::Leading(p)) > kLarge);
    if (kMayBeLarge && Any(large)) [[unlikely]] {
      const W shrink = Select(large, PowerOfTwo(W(-kShrinkBits)), 1);
      p = p * shrink;
      previous = previous * shrink;
      exponent = Select(large, exponent + kShrinkBits, exponent);
    }
    const auto next = Terms::Next(x, step_from(real_k++), k++, p, previous);
    previous = p;
    p = next;
    value = Select(active, value_of(p), value);
    ++lane_k;
    return true;
  };
  // In two steps, the terms come back to their registers without being moved.
  while (step() && (kMayBeLarge || step())) {
  }
  return kMayBeLarge ? Rounded(Scaled<W>{value, exponent}) : value;
}

// As in PyTorch, the degree is truncated, and a negative one gives 0.
template <FloatLanes V, class StepFrom>
auto OrthogonalPolynomial(V x, V n, RecurrenceStep first, StepFrom step_from) {
  using W = Rebind<double, V>;
  using Terms = Conditional<kIsDouble<V>, CompensatedTerms<W>, PlainTerms<W>>;
  // From here every polynomial of degree 2 or more overflows.
  constexpr ScalarOf<V> kOverflows = ByPrecision<V>(0x1p70, 0x1p520);
  // A step multiplies the larger term by less than 2^12 here, so none comes near 2^400.
  if (!Any(!((Magnitude(x) <= 512) & (n >= 0) & (n <= 32)))) {
    const W value = RunRecurrence<Terms, false>(Cast<double>(x), n, first, step_from);
    return Checked{Select(n >= 1, Cast<ScalarOf<V>>(value), 1), n < 0};
  }
  const auto too_high = n >= kMaxDegree + 1;
  const V bounded = Select(n < 2, x, WithinMagnitude(x, kOverflows));
  const V value = Cast<ScalarOf<V>>(
      RunRecurrence<Terms, true>(Cast<double>(bounded), Select(too_high, 0, n), first, step_from));
  return Checked{Select(n >= 1, value, Select(n > -1, 1, Select(n < 0, 0, n))), too_high};
}

}  // namespace lanewise::math
