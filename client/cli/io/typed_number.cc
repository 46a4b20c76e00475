#include "client/cli/io/typed_number.h"

#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "kernels/tensor/number.h"
#include "kernels/tensor/text.h"

namespace lanewise::cli {
namespace {

// The real number that `text` starts with; empty if there is none.
std::string_view RealAt(std::string_view text) {
  const std::string word(
      text.substr(0, text.find_first_of(kNumberDelimiters, text.find_first_not_of(' '))));
  char* end = nullptr;
  std::strtod(word.c_str(), &end);
  return text.substr(0, end - word.c_str());
}

bool StartsWithImaginaryUnit(std::string_view text) {
  return !text.empty() && absl::StrContains("jJi", text.front());
}

// Adds what follows a real part, such as " - 2j", to `number`, if it is an imaginary part.
void ScanImaginary(std::string_view text, TypedNumber& number) {
  std::string_view rest = absl::StripLeadingAsciiWhitespace(text.substr(number.real.size()));
  if (!rest.starts_with('+') && !rest.starts_with('-')) return;
  const std::string_view digits = RealAt(rest.substr(1));
  if (digits.empty() || !StartsWithImaginaryUnit(rest.substr(1 + digits.size()))) return;
  number.text = text.substr(0, text.size() - rest.size() + digits.size() + 2);
  number.imaginary = digits;
  number.subtract_imaginary = rest.starts_with('-');
  number.category = Category::kComplex;
}

// Rounded for the float dtype `part`; none if it overflows.
std::optional<double> FloatValue(const std::string& digits, DType part) {
  if (digits.empty()) return 0;
  errno = 0;
  const double value = part == DType::kFloat32 ? std::strtof(digits.c_str(), nullptr)
                                               : std::strtod(digits.c_str(), nullptr);
  if (errno == ERANGE && std::isinf(value)) return std::nullopt;
  return value;
}

// A long double holds every 64-bit integer, so "1e18" and "9007199254740993.0" are exact too.
std::optional<Number> IntegerValue(const std::string& digits) {
  if (digits.empty()) return int64_t{0};
  errno = 0;
  const long double value = std::strtold(digits.c_str(), nullptr);
  if (errno == ERANGE || value != std::trunc(value) || value < -0x1p63L || value >= 0x1p64L) {
    return std::nullopt;
  }
  return value < 0 ? Number(static_cast<int64_t>(value))
                   : FromUnsigned(static_cast<uint64_t>(value));
}

std::optional<Number> ValueFor(const TypedNumber& number, DType dtype) {
  const std::optional<double> imaginary = FloatValue(std::string(number.imaginary), RealOf(dtype));
  if (CategoryOf(dtype) < Category::kFloat) {
    return imaginary == 0 ? IntegerValue(std::string(number.real)) : std::nullopt;
  }
  const std::optional<double> real = FloatValue(std::string(number.real), RealOf(dtype));
  if (!real || !imaginary) return std::nullopt;
  return std::complex(*real, number.subtract_imaginary ? -*imaginary : *imaginary);
}

}  // namespace

std::optional<TypedNumber> ScanNumber(std::string_view text) {
  for (const std::string_view word : {"false", "true"}) {
    if (!absl::StartsWithIgnoreCase(text, word)) continue;
    return TypedNumber{.text = text.substr(0, word.size()),
                       .real = word == "true" ? "1" : "0",
                       .category = Category::kBool};
  }
  const std::string_view first = RealAt(text);
  if (first.empty()) return std::nullopt;
  if (StartsWithImaginaryUnit(text.substr(first.size()))) {
    return TypedNumber{.text = text.substr(0, first.size() + 1),
                       .imaginary = first,
                       .category = Category::kComplex};
  }
  TypedNumber number = {.text = first, .real = first};
  ScanImaginary(text, number);
  return number;
}

absl::Status StoreNumber(const TypedNumber& number, DType dtype, std::byte* element) {
  const std::optional<Number> value = ValueFor(number, dtype);
  if (!value || !Holds(dtype, *value)) {
    return absl::InvalidArgumentError(
        absl::StrCat(NameOf(dtype), " cannot hold ", Quoted(number.text)));
  }
  WriteElement(dtype, *value, element);
  return absl::OkStatus();
}

}  // namespace lanewise::cli
