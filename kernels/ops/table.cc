#include "kernels/ops/table.h"

#include <utility>

#include "absl/base/no_destructor.h"
#include "absl/container/flat_hash_map.h"
#include "absl/log/absl_check.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace lanewise::ops {
namespace {

constexpr Op kOps[] = {
#define LANEWISE_OP(name, ...) Op{.formula = #name, __VA_ARGS__},
#include "kernels/ops/rows.inc"
#undef LANEWISE_OP
};

constexpr std::string_view kFamilies[] = {
#define LANEWISE_OP(name, ...) LANEWISE_FAMILY,
#include "kernels/ops/rows.inc"
#undef LANEWISE_OP
};

std::string_view NameIn(std::string_view form) { return form.substr(0, form.find('(')); }

Form ParseForm(const Op& op, std::string_view text) {
  Form form{.op = &op, .text = text};
  std::string_view list = text.substr(NameIn(text).size() + 1);
  list.remove_suffix(1);
  bool keyword_only = false;
  for (const std::string_view parameter : absl::StrSplit(list, ", ", absl::SkipEmpty())) {
    if (parameter == "*") {
      keyword_only = true;
      continue;
    }
    const std::pair<std::string_view, std::string_view> parts = absl::StrSplit(parameter, '=');
    form.parameters.push_back({parts.first, parts.second, keyword_only});
  }
  return form;
}

std::map<std::string_view, Function> GroupByName() {
  std::map<std::string_view, Function> functions;
  for (const Op& op : kOps) {
    for (const std::string_view text : op.forms) {
      if (text.empty()) continue;
      Function& function = functions[NameIn(text)];
      function.name = NameIn(text);
      function.forms.push_back(ParseForm(op, text));
    }
    for (const std::string_view alias : absl::StrSplit(op.aliases, ' ', absl::SkipEmpty())) {
      functions[CallNameOf(op)].aliases.push_back(alias);
    }
  }
  return functions;
}

absl::flat_hash_map<std::string_view, const Function*> IndexNames() {
  absl::flat_hash_map<std::string_view, const Function*> index;
  for (const auto& [name, function] : AllFunctions()) index[name] = &function;
  for (const auto& [name, function] : AllFunctions()) {
    for (const std::string_view alias : function.aliases) {
      ABSL_CHECK(index.emplace(alias, &function).second) << "two ops are named " << alias;
    }
  }
  return index;
}

}  // namespace

absl::Span<const Op> AllOps() { return kOps; }

size_t IndexOf(const Op& op) { return &op - kOps; }

std::string_view CallNameOf(const Op& op) { return NameIn(op.forms[0]); }

std::string_view FamilyOf(const Op& op) { return kFamilies[IndexOf(op)]; }

std::string AccuracyText(const Op& op) {
  std::string text = absl::StrCat(op.ulp, " ULP");
  if (op.ulp == 0) text = "exact";
  if (op.ulp == 0.5) text = "correctly rounded";
  if (op.ulp_float64 != op.ulp) absl::StrAppend(&text, " (float64: ", op.ulp_float64, ")");
  return op.ulp_note.empty() ? text : absl::StrCat(text, " ", op.ulp_note);
}

const std::map<std::string_view, Function>& AllFunctions() {
  static const absl::NoDestructor kFunctions(GroupByName());
  return *kFunctions;
}

const Function* FindFunction(std::string_view name) {
  static const absl::NoDestructor kIndex(IndexNames());
  const auto found = kIndex->find(name);
  return found == kIndex->end() ? nullptr : found->second;
}

}  // namespace lanewise::ops
