#include <functional>
#include <utility>

#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

using X = const Real&;

// The polynomial of degree n >= 0.
using Polynomial = std::function<Real(X x, int n)>;

// From p[0] = 1 and p[-1] = 0, where `next(x, k, p[k], p[k - 1])` is p[k + 1].
Polynomial Recurrence(Real (*next)(X, int, X, X)) {
  return [=](X x, int n) {
    Real p = 1;
    Real previous = 0;
    for (int k = 0; k < n; ++k) previous = std::exchange(p, next(x, k, p, previous));
    return p;
  };
}

// U[n] by doubling: U[2k] = U[k]^2 - U[k-1]^2 and U[2k-1] = 2 U[k-1] (U[k] - x U[k-1]).
std::pair<Real, Real> SecondKindAndPrevious(X x, int n) {
  if (n == 0) return {1, 0};
  const auto [u, previous] = SecondKindAndPrevious(x, n / 2);
  const Real even = u * u - previous * previous;
  const Real odd = 2 * previous * (u - x * previous);
  return n % 2 == 0 ? std::pair(even, odd) : std::pair(2 * x * even - odd, even);
}

// Each kind is U[n] + (slope x + offset) U[n - 1].
Polynomial Chebyshev(int slope, int offset) {
  return [=](X x, int n) {
    const auto [u, previous] = SecondKindAndPrevious(x, n);
    return u + (slope * x + offset) * previous;
  };
}

Polynomial Shifted(const Polynomial& polynomial) {
  return [=](X x, int n) { return polynomial(2 * x - 1, n); };
}

Real ValueOf(const Polynomial& polynomial, X x, X n) {
  if (IsNan(n)) return kNan;
  if (n < 1) return n > -1 ? 1 : 0;
  return polynomial(IsInf(x) ? CopySign(Ldexp(1, 2000), x) : x, n.ToInt());
}

Row RowOf(std::string_view formula, const Polynomial& polynomial, int samples) {
  return {.formula = formula,
          .real = [=](X x, X n) { return ValueOf(polynomial, x, n); },
          .scale = [=](X x, X n) { return ValueOf(polynomial, x, n - 1); },
          .checks_sign_of_zero = false,
          .faults = [](X /*x*/, X n) { return n >= 1025; },
          .cases = {{0.3, 60},
                    {-1, 100},
                    {0, 101},
                    {0.5, 30},
                    {1, 1024},
                    {0.001, 300},
                    {25, 200},
                    {1.5e19, 2},
                    {-1.5e154, 2},
                    {1e30, 9}},
          .samples = samples};
}

// The oracles that take a step for each degree get fewer samples.
constexpr int kMany = 2000;
constexpr int kFew = 600;

const Rows kRows = {
    RowOf("ChebyshevT", Chebyshev(-1, 0), kMany),
    RowOf("ChebyshevU", Chebyshev(0, 0), kMany),
    RowOf("ChebyshevV", Chebyshev(0, -1), kMany),
    RowOf("ChebyshevW", Chebyshev(0, 1), kMany),
    RowOf("ShiftedChebyshevT", Shifted(Chebyshev(-1, 0)), kMany),
    RowOf("ShiftedChebyshevU", Shifted(Chebyshev(0, 0)), kMany),
    RowOf("ShiftedChebyshevV", Shifted(Chebyshev(0, -1)), kMany),
    RowOf("ShiftedChebyshevW", Shifted(Chebyshev(0, 1)), kMany),
    RowOf("HermiteH", Recurrence([](X x, int k, X p, X q) { return 2 * (x * p - k * q); }), kFew),
    RowOf("HermiteHe", Recurrence([](X x, int k, X p, X q) { return x * p - k * q; }), kFew),
    RowOf("LaguerreL",
          Recurrence([](X x, int k, X p, X q) { return ((2 * k + 1 - x) * p - k * q) / (k + 1); }),
          kFew),
    RowOf("LegendreP",
          Recurrence([](X x, int k, X p, X q) { return ((2 * k + 1) * x * p - k * q) / (k + 1); }),
          kFew),
};

}  // namespace
}  // namespace lanewise::accuracy
