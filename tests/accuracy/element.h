// One element of any dtype, as its bits.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "tests/accuracy/row.h"

namespace lanewise::accuracy {

// The real and the imaginary part, or the value and 0. Bits beyond the dtype's width are 0.
using Element = std::array<uint64_t, 2>;

// The operands of one evaluation.
using Sample = std::array<Element, ops::kMaxOperands>;

// The binary format of a float dtype, or of a complex one's parts.
struct Format {
  explicit Format(DType dtype);

  int digits;
  // Finite values are below 2^max_exponent.
  int max_exponent;
  // The least positive value is 2^min_exponent.
  int min_exponent;
};

inline bool IsInexact(DType dtype) { return CategoryOf(dtype) >= Category::kFloat; }
inline size_t PartsOf(DType dtype) { return CategoryOf(dtype) == Category::kComplex ? 2 : 1; }

// The bits of one part near `value`, or of the wrapped integer.
uint64_t Encode(double value, DType dtype);
uint64_t EncodeInteger(Wide value, DType dtype);

// The value of one part.
double Decode(uint64_t bits, DType dtype);
Wide DecodeInteger(uint64_t bits, DType dtype);

std::string Describe(const Element& element, DType dtype);

}  // namespace lanewise::accuracy
