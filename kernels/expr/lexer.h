// Cuts an expression into tokens, as Python would.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "kernels/expr/source.h"
#include "kernels/tensor/number.h"

namespace lanewise::expr {

struct Token {
  // A separator is ";" or a line break outside brackets.
  enum class Kind : uint8_t { kName, kNumber, kString, kSymbol, kSeparator, kEnd };

  Kind kind = Kind::kEnd;
  Span span;
  std::string_view text;
  Number number;
};

// The last token is kEnd.
absl::StatusOr<std::vector<Token>> Tokenize(const Source& source);

bool IsName(std::string_view text);

}  // namespace lanewise::expr
