#include "kernels/expr/resolve.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "kernels/expr/apply.h"
#include "kernels/expr/builtins.h"
#include "kernels/expr/composites.h"
#include "kernels/expr/powers.h"
#include "kernels/ops/table.h"
#include "kernels/tensor/text.h"

namespace lanewise::expr {
namespace {

using Slots = std::vector<const Value*>;

// The argument for each parameter, null where none is passed; nothing if they do not fit.
std::optional<Slots> MatchArguments(const ops::Form& form, absl::Span<const Argument> arguments) {
  Slots slots(form.parameters.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    size_t slot = i;
    if (!arguments[i].keyword.empty()) {
      slot = std::ranges::find(form.parameters, arguments[i].keyword, &ops::Parameter::name) -
             form.parameters.begin();
    } else if (slot < slots.size() && form.parameters[slot].keyword_only) {
      return std::nullopt;
    }
    if (slot >= slots.size() || slots[slot] != nullptr) return std::nullopt;
    slots[slot] = &arguments[i].value;
  }
  return slots;
}

Value DefaultOf(const ops::Parameter& parameter) {
  const std::string_view text = parameter.default_text;
  if (text == "True" || text == "False") return Value::Literal(text == "True");
  if (int64_t integer = 0; absl::SimpleAtoi(text, &integer)) return Value::Literal(integer);
  if (double real = 0; absl::SimpleAtod(text, &real)) return Value::Literal(real);
  return {};
}

bool Selects(const ops::Parameter& selector, const Value& value) {
  if (value.kind == Value::Kind::kNone) return selector.default_text == "None";
  return value.kind == Value::Kind::kString &&
         selector.default_text == absl::StrCat("'", value.text, "'");
}

// The operands of a formula, or all the arguments of a builtin; nothing if the form does not fit.
std::optional<std::vector<Value>> Bind(const ops::Form& form,
                                       absl::Span<const Argument> arguments) {
  const std::optional<Slots> slots = MatchArguments(form, arguments);
  if (!slots) return std::nullopt;
  const bool is_formula = form.op->builtin == ops::Builtin::kNone;
  const bool takes_numbers = is_formula || form.op->builtin == ops::Builtin::kComposite;
  std::vector<Value> operands;
  for (size_t i = 0; i < slots->size(); ++i) {
    const ops::Parameter& parameter = form.parameters[i];
    const Value* passed = (*slots)[i];
    if (passed == nullptr && parameter.default_text.empty()) return std::nullopt;
    Value value = passed == nullptr ? DefaultOf(parameter) : *passed;
    if (is_formula && parameter.IsSelector()) {
      if (!Selects(parameter, value)) return std::nullopt;
      continue;
    }
    const bool left_out = value.kind == Value::Kind::kNone && parameter.IsSelector();
    if (takes_numbers && !value.IsNumeric() && !left_out) return std::nullopt;
    operands.push_back(std::move(value));
  }
  return operands;
}

absl::Status UnknownOp(const Call& call) {
  std::vector<std::string_view> names;
  for (const auto& [name, function] : ops::AllFunctions()) {
    names.push_back(name);
    names.append_range(function.aliases);
  }
  return call.source.Error(call.head, "unknown op ", Quoted(call.name),
                           Suggestion(call.name, names));
}

absl::Status WrongArguments(const Call& call, const ops::Function& function,
                            absl::Span<const Argument> arguments) {
  std::vector<std::string_view> forms;
  std::vector<std::string_view> keywords;
  for (const ops::Form& form : function.forms) {
    if (!std::ranges::contains(forms, form.text)) forms.push_back(form.text);
    for (const ops::Parameter& parameter : form.parameters) keywords.push_back(parameter.name);
  }
  const std::string usage = absl::StrCat("; it is called as ", absl::StrJoin(forms, " or "));
  for (const Argument& argument : arguments) {
    if (argument.keyword.empty() || std::ranges::contains(keywords, argument.keyword)) continue;
    return call.Error(" has no argument ", Quoted(argument.keyword), usage,
                      Suggestion(argument.keyword, keywords));
  }
  return call.Error(" does not take these ", arguments.size(), " arguments", usage);
}

absl::Status WrongDTypes(const Call& call, absl::Span<const Value> operands) {
  const auto describe = [&](std::string* out, const Value& value) { *out += call.Describe(value); };
  const bool power_meant = call.source.Text(call.head) == "^";
  return call.Error(" does not take the dtypes of ", absl::StrJoin(operands, " and ", describe),
                    power_meant ? "; did you mean '**'?" : "");
}

size_t RankOf(const Call& call, const Value& value) {
  return value.IsTensor() ? call.graph[value.node].rank : 0;
}

// Broadcasting lines up the last dimensions, so the channels go there and back, as views.
absl::StatusOr<Value> ApplyPerChannel(const Call& call, const ops::Op& op, DType common,
                                      absl::Span<const Value> operands) {
  const auto swapped = [&](const Value& tensor) {
    return CallOp(call, "transpose",
                  {{tensor}, {Value::Literal(int64_t{1})}, {Value::Literal(int64_t{-1})}});
  };
  ABSL_ASSIGN_OR_RETURN(Value channels_last, swapped(operands[0]));
  channels_last.span = operands[0].span;
  ABSL_ASSIGN_OR_RETURN(const Value result, Apply(call, op, common, {channels_last, operands[1]}));
  return swapped(result);
}

absl::StatusOr<Value> ApplyRows(const Call& call, const ops::Op& op, DType common,
                                absl::Span<const Value> operands) {
  if (ops::CallNameOf(op) == "pow") {
    if (auto power = SimplePower(call, common, operands[0], operands[1])) return *std::move(power);
  }
  if (ops::CallNameOf(op) == "ldexp") {
    if (auto product = LdexpInTwoSteps(call, op, common, operands[0], operands[1])) {
      return *std::move(product);
    }
  }
  if (op.operands[1] == ops::kPerChannel && RankOf(call, operands[0]) > 2 &&
      RankOf(call, operands[1]) == 1) {
    return ApplyPerChannel(call, op, common, operands);
  }
  ABSL_ASSIGN_OR_RETURN(Value first, Apply(call, op, common, operands));
  if (!op.has_second_result) return first;
  const ops::Op& next = ops::AllOps()[ops::IndexOf(op) + 1];
  ABSL_ASSIGN_OR_RETURN(Value second, Apply(call, next, common, operands));
  return Value{.kind = Value::Kind::kTuple, .items = {std::move(first), std::move(second)}};
}

}  // namespace

absl::StatusOr<Value> ResolveCall(const Call& call, absl::Span<const Argument> arguments) {
  const ops::Function* function = ops::FindFunction(call.name);
  if (function == nullptr) return UnknownOp(call);
  std::optional<std::vector<Value>> refused;
  for (const ops::Form& form : function->forms) {
    std::optional<std::vector<Value>> operands = Bind(form, arguments);
    if (!operands) continue;
    const ops::Op& op = *form.op;
    if (op.builtin == ops::Builtin::kComposite) return ApplyComposite(call, op, *operands);
    if (op.builtin != ops::Builtin::kNone) return ApplyBuiltin(call, op.builtin, *operands);
    const std::optional<DType> common = CommonType(call.graph, op, *operands);
    if (common && op.dtypes.Contains(*common)) return ApplyRows(call, op, *common, *operands);
    refused = std::move(operands);
  }
  return refused ? WrongDTypes(call, *refused) : WrongArguments(call, *function, arguments);
}

absl::StatusOr<Value> CallOp(Call call, std::string_view name,
                             absl::Span<const Argument> arguments) {
  call.name = name;
  return ResolveCall(call, arguments);
}

}  // namespace lanewise::expr
