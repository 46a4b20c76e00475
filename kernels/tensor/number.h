// One number outside a tensor: a literal, a typed value on the wire, an element to print.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>

#include "kernels/tensor/dtype.h"

namespace lanewise {

// Holds any element exactly. The uint64_t alternative is for values above int64_t's range alone.
using Number = std::variant<bool, int64_t, uint64_t, double, std::complex<double>>;

// `value` in the alternative that its size calls for.
Number FromUnsigned(uint64_t value);

// bool, int64, uint64, float64 or complex128.
DType DTypeOf(const Number& number);

std::complex<double> AsComplex(const Number& number);

// Whether `dtype` holds `number`: exactly for bool and integers, without overflow for floats.
bool Holds(DType dtype, const Number& number);

// The least or greatest value of an integer dtype.
Number EndOfRange(DType dtype, bool least);

Number ReadElement(DType dtype, const std::byte* element);

// Stores `number`, rounded once. An integer dtype must hold it; floats overflow to infinity, and
// bool takes any number but 0 as true.
void WriteElement(DType dtype, const Number& number, std::byte* element);

// The shortest text that reads back as `number`, in Python's syntax.
std::string NumberText(const Number& number);

}  // namespace lanewise
