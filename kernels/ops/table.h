// The one op table, which the compiler, both back ends, ListOps and the docs all read.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "kernels/ops/op.h"

namespace lanewise::ops {

// Family by family, then the builtins. Every `const Op&` in the program is one of these.
absl::Span<const Op> AllOps();

// The position of `op` in AllOps().
size_t IndexOf(const Op& op);

// The name in its first form; empty for a second result, which has none.
std::string_view CallNameOf(const Op& op);

// The family whose header in kernels/math has the formula.
std::string_view FamilyOf(const Op& op);

// The error bound in words.
std::string AccuracyText(const Op& op);

struct Parameter {
  std::string_view name;
  std::string_view default_text;  // Empty if it must be passed.
  bool keyword_only = false;

  // Whether it selects the row instead of being an operand.
  bool IsSelector() const { return default_text == "None" || default_text.starts_with('\''); }
};

// One of a row's forms, taken apart.
struct Form {
  const Op* op = nullptr;
  std::string_view text;
  std::vector<Parameter> parameters;
};

// All that goes by one name.
struct Function {
  std::string_view name;
  std::vector<std::string_view> aliases;
  std::vector<Form> forms;
};

// By name, aliases left out.
const std::map<std::string_view, Function>& AllFunctions();

// By name or alias; null if there is none.
const Function* FindFunction(std::string_view name);

}  // namespace lanewise::ops
