// Parses an expression into terms. Operators become calls of the ops that they stand for.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "kernels/expr/source.h"
#include "kernels/tensor/number.h"

namespace lanewise::expr {

struct Term {
  enum class Kind : uint8_t { kName, kNumber, kString, kCall, kTuple, kList, kAssignment };

  struct Child {
    int term = 0;
    std::string_view keyword;  // Of a call's argument, if it has one.
  };

  Kind kind = Kind::kName;
  Span span;
  // Of a call: its name or operator.
  Span head;
  // A name, a string's contents, or the op that is called.
  std::string_view text;
  Number number;
  // A call's arguments, a sequence's items, or the value assigned.
  std::vector<Child> children;
  // The names assigned to.
  std::vector<std::string_view> targets;
};

// The terms in the order that they are evaluated, children first. The last is the outputs.
absl::StatusOr<std::vector<Term>> Parse(const Source& source);

}  // namespace lanewise::expr
