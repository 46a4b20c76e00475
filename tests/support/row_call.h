// Spells the call that reaches a row of the op table.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "kernels/ops/table.h"

namespace lanewise::test {

// Whether the row is a formula that a call names, rather than a builtin or a second result or step.
inline bool IsCallable(const ops::Op& op) {
  return op.builtin == ops::Builtin::kNone && !op.forms[0].empty();
}

// Such as "add(a, b, alpha=c)". `operands` has a text for each of the row's.
inline std::string CallOf(const ops::Op& op, absl::Span<const std::string> operands) {
  std::vector<std::string> arguments;
  for (const ops::Form& form : ops::FindFunction(ops::CallNameOf(op))->forms) {
    if (form.op != &op || form.text != op.forms[0]) continue;
    size_t next = 0;
    for (const ops::Parameter& parameter : form.parameters) {
      const std::string_view value =
          parameter.IsSelector() ? parameter.default_text : operands[next++];
      if (parameter.keyword_only && value == "None") continue;
      arguments.push_back(parameter.keyword_only ? absl::StrCat(parameter.name, "=", value)
                                                 : std::string(value));
    }
  }
  return absl::StrCat(ops::CallNameOf(op), "(", absl::StrJoin(arguments, ", "), ")");
}

}  // namespace lanewise::test
