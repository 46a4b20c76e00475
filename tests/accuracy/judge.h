// Measures a result against the true value.
#pragma once

#include <string>
#include <vector>

#include "tests/accuracy/subject.h"

namespace lanewise::accuracy {

// What one float is held to.
struct Standard {
  Format format;
  // The error is measured on this, where it is larger than the true value.
  Real scale = 0;
  // Whether nothing but the nearest float will do.
  bool correctly_rounded = false;
  bool checks_sign_of_zero = true;
  bool checks_sign_of_nan = false;
};

// In units in the last place. Infinite for a wrong NaN, infinity or sign of zero.
double UlpError(double got, const Real& want, const Standard& standard);

struct Verdict {
  double error = 0;
  double bound = 0;
  Element want = {};

  bool passes() const { return error <= bound; }
  // The share of the bound that the error takes.
  double share() const { return error == 0 ? 0 : error / bound; }
};

// The row's scale and bound at a sample of floats or complex numbers.
Real ScaleAt(const Subject& subject, const Sample& sample);
double BoundAt(const Subject& subject, const Sample& sample);

// Whether the row's oracle says that the formula must find a fault.
bool MustFault(const Subject& subject, const Sample& sample);

// Against the row's oracle.
Verdict Judge(const Subject& subject, const Sample& sample, const Element& got);

// Against a value that may itself be off by `slack` units in the last place.
Verdict JudgeAgainst(const Subject& subject, const Sample& sample, const Element& got,
                     const Complex& want, double slack);

// The outcome of many verdicts. The worst is the one that takes the largest share of its bound.
struct Tally {
  void Add(const Subject& subject, const Sample& sample, const Element& got,
           const Verdict& verdict);
  bool HasSeenEnough() const { return failures.size() >= 8; }

  size_t count = 0;
  double worst_error = 0;
  double worst_share = 0;
  std::string worst_call;
  std::vector<std::string> failures;
};

}  // namespace lanewise::accuracy
