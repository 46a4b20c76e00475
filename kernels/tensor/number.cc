#include "kernels/tensor/number.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <format>
#include <limits>

namespace lanewise {
namespace {

static_assert(std::endian::native == std::endian::little);
// So that every Number's real part is exact in it, and rounds once from there.
static_assert(std::numeric_limits<long double>::digits >= 64);

template <class T>
T Load(const std::byte* element) {
  T value;
  std::memcpy(&value, element, sizeof(value));
  return value;
}

template <class T>
void Store(T value, std::byte* element) {
  std::memcpy(element, &value, sizeof(value));
}

long double RealPart(const Number& number) {
  if (const auto* value = std::get_if<int64_t>(&number)) return *value;
  if (const auto* value = std::get_if<uint64_t>(&number)) return *value;
  return AsComplex(number).real();
}

// The layout of a 16-bit float.
struct HalfFormat {
  explicit HalfFormat(DType dtype)
      : fraction_bits(dtype == DType::kFloat16 ? 10 : 7),
        min_exponent(dtype == DType::kFloat16 ? -14 : -126),
        infinity(0x7FFF >> fraction_bits << fraction_bits) {}

  uint16_t Encode(long double value) const {
    if (std::isnan(value)) return infinity | 1 << (fraction_bits - 1);
    const int sign = std::signbit(value) ? 0x8000 : 0;
    const int exponent = std::clamp(std::ilogb(value), min_exponent, 1 - min_exponent);
    const long double steps = std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent));
    const long double bits = steps + ((exponent - min_exponent) << fraction_bits);
    return sign | static_cast<int>(std::min<long double>(bits, infinity));
  }

  double Decode(uint16_t bits) const {
    const int magnitude = bits & 0x7FFF;
    if (magnitude > infinity) return std::numeric_limits<double>::quiet_NaN();
    const int binade = std::max((magnitude >> fraction_bits) - 1, 0);
    const double value = magnitude == infinity ? HUGE_VAL
                                               : std::ldexp(magnitude - (binade << fraction_bits),
                                                            binade + min_exponent - fraction_bits);
    return bits == magnitude ? value : -value;
  }

  int fraction_bits;
  int min_exponent;
  int infinity;
};

double ReadFloat(DType dtype, const std::byte* element) {
  if (dtype == DType::kFloat64) return Load<double>(element);
  if (dtype == DType::kFloat32) return Load<float>(element);
  return HalfFormat(dtype).Decode(Load<uint16_t>(element));
}

void WriteFloat(DType dtype, long double value, std::byte* element) {
  if (dtype == DType::kFloat64) {
    Store(static_cast<double>(value), element);
  } else if (dtype == DType::kFloat32) {
    Store(static_cast<float>(value), element);
  } else {
    Store(HalfFormat(dtype).Encode(value), element);
  }
}

Number ReadInteger(DType dtype, const std::byte* element) {
  uint64_t bits = 0;
  std::memcpy(&bits, element, SizeOf(dtype));
  if (!IsSigned(dtype)) return FromUnsigned(bits);
  const size_t unused = 64 - 8 * SizeOf(dtype);
  return static_cast<int64_t>(bits << unused) >> unused;
}

bool Overflows(DType dtype, long double value) {
  std::array<std::byte, sizeof(double)> element;
  WriteFloat(dtype, value, element.data());
  return std::isfinite(value) && std::isinf(ReadFloat(dtype, element.data()));
}

}  // namespace

Number FromUnsigned(uint64_t value) {
  if (value > uint64_t{std::numeric_limits<int64_t>::max()}) return value;
  return static_cast<int64_t>(value);
}

DType DTypeOf(const Number& number) {
  constexpr std::array kByIndex = {DType::kBool, DType::kInt64, DType::kUint64, DType::kFloat64,
                                   DType::kComplex128};
  return kByIndex[number.index()];
}

std::complex<double> AsComplex(const Number& number) {
  return std::visit([](auto value) { return std::complex<double>(value); }, number);
}

bool Holds(DType dtype, const Number& number) {
  const long double real = RealPart(number);
  const double imaginary = AsComplex(number).imag();
  if (CategoryOf(dtype) == Category::kComplex) {
    return !Overflows(RealOf(dtype), real) && !Overflows(RealOf(dtype), imaginary);
  }
  if (imaginary != 0) return false;
  if (CategoryOf(dtype) == Category::kFloat) return !Overflows(dtype, real);
  const int bits = dtype == DType::kBool ? 1 : static_cast<int>(8 * SizeOf(dtype));
  const long double end = std::ldexp(1.0L, IsSigned(dtype) ? bits - 1 : bits);
  return real == std::trunc(real) && real >= (IsSigned(dtype) ? -end : 0) && real < end;
}

Number EndOfRange(DType dtype, bool least) {
  const uint64_t greatest = ~uint64_t{0} >> (64 - 8 * SizeOf(dtype) + (IsSigned(dtype) ? 1 : 0));
  if (!least) return FromUnsigned(greatest);
  return IsSigned(dtype) ? -static_cast<int64_t>(greatest) - 1 : 0;
}

Number ReadElement(DType dtype, const std::byte* element) {
  if (dtype == DType::kBool) return *element != std::byte{0};
  if (CategoryOf(dtype) == Category::kInteger) return ReadInteger(dtype, element);
  if (CategoryOf(dtype) == Category::kFloat) return ReadFloat(dtype, element);
  const DType part = RealOf(dtype);
  return std::complex(ReadFloat(part, element), ReadFloat(part, element + SizeOf(part)));
}

void WriteElement(DType dtype, const Number& number, std::byte* element) {
  const long double real = RealPart(number);
  if (dtype == DType::kBool) {
    Store(AsComplex(number) != 0.0, element);
  } else if (CategoryOf(dtype) == Category::kInteger) {
    const uint64_t bits = real < 0 ? static_cast<int64_t>(real) : static_cast<uint64_t>(real);
    std::memcpy(element, &bits, SizeOf(dtype));
  } else {
    const DType part = RealOf(dtype);
    WriteFloat(part, real, element);
    if (part != dtype) WriteFloat(part, AsComplex(number).imag(), element + SizeOf(part));
  }
}

std::string NumberText(const Number& number) {
  if (const auto* value = std::get_if<bool>(&number)) return *value ? "True" : "False";
  if (const auto* value = std::get_if<int64_t>(&number)) return std::to_string(*value);
  if (const auto* value = std::get_if<uint64_t>(&number)) return std::to_string(*value);
  if (const auto* value = std::get_if<double>(&number)) {
    const std::string text = std::format("{}", *value);
    return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
  }
  return std::format("({}{:+}j)", AsComplex(number).real(), AsComplex(number).imag());
}

}  // namespace lanewise
