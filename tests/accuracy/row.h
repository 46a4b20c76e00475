// A test row: what the accuracy test must know of one op. The rows are in rows/*.cc:
//
//   const Rows kRows = {
//       {.formula = "Log", .real = Log, .points = {1}, .tables = {Numpy("log")}},
//       {.formula = "Add", .real = [](const Real& a, const Real& b) { return a + b; },
//                          .integer = [](Wide a, Wide b) { return a + b; }},
//   };
//
// The bound is the op's `ulp`; at 0.5 or less the result must be the oracle's, correctly rounded.
// NaN, infinities and the sign of zero must match. accuracy_test.cc says how to run it.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "kernels/ops/op.h"
#include "tests/accuracy/real.h"

namespace lanewise::accuracy {

// Holds the value of any integer or bool. The test wraps results to the dtype; for bool, anything
// but 0 is true.
using Wide = __int128;

// An integer oracle's answer where the formula must find a fault.
inline constexpr std::optional<Wide> kFault;

// A float or complex oracle's answer: a Real, a Complex, a bool, an int or kUnspecified.
struct Value {
  // NOLINTBEGIN(google-explicit-constructor)
  Value(double x) : z{x, 0} {}
  Value(const Real& x) : z{x, 0} {}
  Value(const Complex& z) : z(z) {}
  Value(std::nullopt_t /*unspecified*/) : specified(false) {}
  // NOLINTEND(google-explicit-constructor)

  Complex z;
  bool specified = true;
};

// For operands that the op promises nothing for but the same bits.
inline constexpr std::nullopt_t kUnspecified = std::nullopt;

// A function or lambda of the op's operands in order. One that needs the compute dtype takes a
// DType first; its other parameters must not be `auto`.
template <class Argument, class Result>
class OfOperands {
 public:
  OfOperands() = default;
  template <class Function>
  OfOperands(Function function)  // NOLINT(google-explicit-constructor)
      : call_([function = std::move(function)](DType dtype, const Argument* next) {
          return Apply(function, dtype, next);
        }) {}

  explicit operator bool() const { return call_ != nullptr; }
  Result operator()(DType dtype, const Argument* operands) const { return call_(dtype, operands); }

 private:
  template <class Function, class... Taken>
  static Result Apply(const Function& function, DType dtype, const Argument* next,
                      const Taken&... taken) {
    static_assert(sizeof...(Taken) <= ops::kMaxOperands, "its parameters have the wrong type");
    if constexpr (std::is_invocable_v<Function, Taken..., Argument>) {
      return function(taken..., *next);
    } else if constexpr (std::is_invocable_v<Function, DType, Taken...>) {
      return function(dtype, taken...);
    } else {
      return Apply(function, dtype, next + 1, taken..., *next);
    }
  }

  std::function<Result(DType, const Argument*)> call_;
};

// A file under $LANEWISE_REFERENCE_DIR. Lines whose operands a dtype cannot hold are passed over.
struct Table {
  enum class Source { kBoost, kNumpy, kCPythonMath, kCPythonComplex };

  Source source;
  std::string_view name;
  std::string_view columns;
  std::string_view filter;
};

// `columns` names the operands and the result: "a x -> igamma". An operand may be a number instead.
// With a `filter` such as "n=0", only those lines count.
inline Table Boost(std::string_view file, std::string_view columns, std::string_view filter = "") {
  return {Table::Source::kBoost, file, columns, filter};
}

inline Table Numpy(std::string_view function) { return {Table::Source::kNumpy, function}; }

// `except` has the ids of lines on which the op differs by design, separated by spaces.
inline Table CPythonMath(std::string_view function, std::string_view except = "") {
  return {Table::Source::kCPythonMath, function, "x -> y", except};
}

// A line's columns are "re im -> u v". So `abs` is "re im -> u" of "polar".
inline Table CPythonComplex(std::string_view function, std::string_view columns = "re im -> u v",
                            std::string_view except = "") {
  return {Table::Source::kCPythonComplex, function, columns, except};
}

struct Row {
  // The op's Op::formula.
  std::string_view formula;

  // The oracles for floats, complex numbers, and integers and bool. A sample that fails is judged
  // again with thousands of bits, so the first two may cancel.
  OfOperands<Real, Value> real;
  OfOperands<Complex, Value> complex;
  OfOperands<Wide, std::optional<Wide>> integer;

  // The error is in units in the last place of the true value or of this, whichever is larger. For
  // a complex result, the true value's modulus counts too.
  OfOperands<Real, Real> scale;
  OfOperands<Complex, Real> complex_scale;
  // The bound, where it depends on the operands.
  OfOperands<Real, Real> bound;
  bool checks_sign_of_zero = true;
  // Whether the formula must find a fault in floats, or in complex numbers by their real parts.
  OfOperands<Real, bool> faults;

  // Any operand or part is drawn at and around these: zeros, poles, switches between methods.
  std::vector<double> points;
  // Any operand or part is also drawn from these. One that excludes 0 is covered binade by binade.
  std::vector<ops::Interval> ranges;
  // All operands at once, a complex one as two numbers. Samples are drawn at and around them.
  std::vector<std::vector<double>> cases;
  // The random samples for each dtype. Fewer suit an oracle that takes more than about 20 us.
  int samples = 6000;

  std::vector<Table> tables;
};

// Registers rows, as a constant at namespace scope.
struct Rows {
  Rows(std::initializer_list<Row> rows);
};

const std::vector<Row>& AllRows();

// Null if there is none.
const Row* FindRow(std::string_view formula);

}  // namespace lanewise::accuracy
