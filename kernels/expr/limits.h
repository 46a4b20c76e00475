// The limits on an expression. Those on shapes and work are in kernels/tensor/shape.h.
#pragma once

#include <cstddef>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace lanewise::expr {

inline constexpr size_t kMaxExpressionBytes = 16 << 10;
inline constexpr size_t kMaxOps = 1024;
// Of brackets, calls, signs and powers inside each other.
inline constexpr size_t kMaxDepth = 128;
inline constexpr size_t kMaxInputs = 64;
inline constexpr size_t kMaxOutputs = 16;

// Such as "the expression is over the limit of 1024 ops".
inline absl::Status OverLimit(std::string_view what, size_t limit, std::string_view unit) {
  return absl::ResourceExhaustedError(
      absl::StrCat(what, " is over the limit of ", limit, " ", unit));
}

}  // namespace lanewise::expr
