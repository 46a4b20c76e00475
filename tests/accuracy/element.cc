#include "tests/accuracy/element.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "absl/strings/str_format.h"

namespace lanewise::accuracy {
namespace {

int WidthOf(DType dtype) { return 8 * SizeOf(RealOf(dtype)); }

int DigitsOf(DType real) {
  if (real == DType::kFloat16) return 11;
  if (real == DType::kBFloat16) return 8;
  return real == DType::kFloat32 ? 24 : 53;
}

}  // namespace

Format::Format(DType dtype)
    : digits(DigitsOf(RealOf(dtype))),
      max_exponent(1 << (WidthOf(dtype) - digits - 1)),
      min_exponent(3 - max_exponent - digits) {}

uint64_t Encode(double value, DType dtype) {
  switch (RealOf(dtype)) {
    case DType::kFloat16:
      return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
    case DType::kBFloat16:
      return std::bit_cast<uint32_t>(static_cast<float>(value)) >> 16;
    case DType::kFloat32:
      return std::bit_cast<uint32_t>(static_cast<float>(value));
    case DType::kFloat64:
      return std::bit_cast<uint64_t>(value);
    default:
      if (std::isnan(value)) return 0;
      return EncodeInteger(static_cast<Wide>(std::round(std::clamp(value, -1e30, 1e30))), dtype);
  }
}

uint64_t EncodeInteger(Wide value, DType dtype) {
  if (dtype == DType::kBool) return value != 0 ? 1 : 0;
  return static_cast<uint64_t>(value) & (~uint64_t{0} >> (64 - WidthOf(dtype)));
}

double Decode(uint64_t bits, DType dtype) {
  switch (RealOf(dtype)) {
    case DType::kFloat16:
      return std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
    case DType::kBFloat16:
      return std::bit_cast<float>(static_cast<uint32_t>(bits << 16));
    case DType::kFloat32:
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    case DType::kFloat64:
      return std::bit_cast<double>(bits);
    default:
      return static_cast<double>(DecodeInteger(bits, dtype));
  }
}

Wide DecodeInteger(uint64_t bits, DType dtype) {
  const bool negative = IsSigned(dtype) && (bits >> (WidthOf(dtype) - 1)) != 0;
  return Wide{bits} - (negative ? Wide{1} << WidthOf(dtype) : 0);
}

std::string Describe(const Element& element, DType dtype) {
  if (!IsInexact(dtype)) {
    return absl::StrFormat("%d", absl::int128(DecodeInteger(element[0], dtype)));
  }
  const int digits = RealOf(dtype) == DType::kFloat64 ? 17 : 9;
  std::string text = absl::StrFormat("%.*g", digits, Decode(element[0], dtype));
  if (PartsOf(dtype) == 2) {
    absl::StrAppendFormat(&text, "%+.*gj", digits, Decode(element[1], dtype));
  }
  return text;
}

}  // namespace lanewise::accuracy
