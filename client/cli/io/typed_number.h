// One number as a person types it.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "kernels/tensor/dtype.h"

namespace lanewise::cli {

// What may follow a number.
inline constexpr std::string_view kNumberDelimiters = ",[]() \t\r\n";

// The digits are kept as text until the dtype is known, so that they are rounded once.
struct TypedNumber {
  std::string_view text;       // All of it.
  std::string_view real;       // Empty if there is none.
  std::string_view imaginary;  // Without its "j"; empty if there is none.
  bool subtract_imaginary = false;
  Category category = Category::kFloat;  // kBool, kFloat or kComplex.
};

// The number that `text` starts with.
std::optional<TypedNumber> ScanNumber(std::string_view text);

// Fails if `dtype` cannot hold the number.
absl::Status StoreNumber(const TypedNumber& number, DType dtype, std::byte* element);

}  // namespace lanewise::cli
