#include "server/inference/op_model.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "kernels/tensor/text.h"

namespace lanewise::server {
namespace {

// A plain name stands for the first of these that the op takes.
constexpr DType kPlainDTypes[] = {DType::kFloat32, DType::kInt64, DType::kBool, DType::kComplex64};

// The parameters of builtins that are tensors. Formulas and composites have roles for theirs.
constexpr std::string_view kBuiltinTensors[] = {"input", "index", "even", "odd"};

// Parameters that clients send for ends of their own, beside those that start with "triton_".
constexpr std::string_view kProtocolParameters[] = {
    "binary_data_output", "content_type", "headers",        "priority",
    "sequence_end",       "sequence_id",  "sequence_start", "timeout"};

// The text that is passed for each parameter.
using CallArguments = std::map<std::string_view, std::string>;

std::string CallText(const Model& model, CallArguments arguments) {
  for (size_t i = 0; i < model.inputs.size(); ++i) {
    arguments[model.call.operands[i]] = model.inputs[i].name;
  }
  return absl::StrCat(model.call.function->name, "(",
                      absl::StrJoin(arguments, ", ", absl::PairFormatter("=")), ")");
}

// The dtype of the input for a parameter, which is the form's `operand`th that is no selector.
// Nothing if it takes no tensor.
std::optional<DType> InputDType(const ops::Op& op, std::string_view name, size_t operand,
                                DType dtype) {
  if (op.builtin != ops::Builtin::kNone && op.builtin != ops::Builtin::kComposite) {
    if (!std::ranges::contains(kBuiltinTensors, name)) return std::nullopt;
    return name == "index" ? DType::kInt64 : dtype;
  }
  const ops::Role role = op.operands[operand];
  if (role == ops::Role::kNumber || role == ops::Role::kOrder) return std::nullopt;
  return op.OperandType(operand, dtype);
}

// A value that the parameter takes beside 1-D inputs, with which to learn the outputs' dtypes.
std::string SampleFor(const ops::Op& op, std::string_view name, DType dtype) {
  if (name == "dtype") return std::string(NameOf(dtype));
  if (name == "dims") return "[0]";
  return absl::StrCat(std::clamp(0.0, op.orders.low, op.orders.high));
}

absl::StatusOr<Model> FormModel(const ops::Function& function, const ops::Form& form, DType dtype,
                                expr::Compiler& compiler) {
  Model model{.call = {.function = &function}};
  CallArguments samples;
  size_t operand = 0;
  for (const ops::Parameter& parameter : form.parameters) {
    if (parameter.IsSelector()) continue;
    const size_t position = operand++;
    if (!parameter.default_text.empty()) continue;
    if (const std::optional<DType> input = InputDType(*form.op, parameter.name, position, dtype)) {
      Model::Tensor& tensor = model.inputs.emplace_back();
      tensor.name = absl::StrCat("INPUT", model.call.operands.size());
      tensor.spec = {*input, {kFreeSize}};
      model.call.operands.push_back(parameter.name);
    } else {
      samples[parameter.name] = SampleFor(*form.op, parameter.name, dtype);
      model.call.required.push_back(parameter.name);
    }
  }
  model.expression = CallText(model, std::move(samples));
  ABSL_ASSIGN_OR_RETURN(std::vector<TensorSpec> outputs, OutputsOf(model, compiler));
  for (TensorSpec& spec : outputs) {
    std::ranges::fill(spec.shape, kFreeSize);
    Model::Tensor& tensor = model.outputs.emplace_back();
    tensor.name = absl::StrCat("OUTPUT", model.outputs.size() - 1);
    tensor.spec = std::move(spec);
  }
  return model;
}

// From the first form that takes the dtype, among those that need the fewest parameters.
std::optional<Model> FunctionModel(const ops::Function& function, DType dtype,
                                   expr::Compiler& compiler) {
  std::optional<Model> best;
  for (const ops::Form& form : function.forms) {
    if (!form.op->Takes(dtype)) continue;
    absl::StatusOr<Model> model = FormModel(function, form, dtype, compiler);
    if (model.ok() && (!best || model->call.required.size() < best->call.required.size())) {
      best = *std::move(model);
    }
  }
  return best;
}

// Whether it selects by a string, as `rounding_mode` does. Nothing if a request cannot set it.
std::optional<bool> TakesString(const Model::OpCall& call, std::string_view name) {
  std::optional<bool> takes_string;
  if (std::ranges::contains(call.operands, name)) return takes_string;
  for (const ops::Form& form : call.function->forms) {
    for (const ops::Parameter& parameter : form.parameters) {
      if (parameter.name != name) continue;
      takes_string = takes_string.value_or(false) || parameter.default_text.starts_with('\'');
    }
  }
  return takes_string;
}

// Those that a request can set.
std::vector<std::string_view> SettableNames(const Model::OpCall& call) {
  std::vector<std::string_view> names;
  for (const ops::Form& form : call.function->forms) {
    for (const ops::Parameter& parameter : form.parameters) {
      if (TakesString(call, parameter.name) && !std::ranges::contains(names, parameter.name)) {
        names.push_back(parameter.name);
      }
    }
  }
  return names;
}

// Ops with arguments refuse an unknown name, since a misspelt one would give wrong values.
absl::Status CheckForeign(const Model::OpCall& call, std::string_view name) {
  if (name.starts_with("triton_") || std::ranges::contains(kProtocolParameters, name)) {
    return absl::OkStatus();
  }
  const std::vector<std::string_view> names = SettableNames(call);
  if (names.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("there is no parameter ", Quoted(name),
                                                 "; there are: ", absl::StrJoin(names, ", ")));
}

absl::StatusOr<std::string> ArgumentText(const inference::InferParameter& value, bool quoted) {
  if (value.has_bool_param()) return NumberText(value.bool_param());
  if (value.has_int64_param()) return NumberText(value.int64_param());
  if (value.has_uint64_param()) return NumberText(FromUnsigned(value.uint64_param()));
  if (value.has_double_param()) return NumberText(value.double_param());
  constexpr size_t kLongest = 128;
  const std::string& text = value.string_param();
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("_.+-[], ", c);
  };
  if (text.empty() || text.size() > kLongest || !std::ranges::all_of(text, is_plain)) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(text), " is no number, name or list such as [0, 1]"));
  }
  return quoted ? absl::StrCat("'", text, "'") : text;
}

}  // namespace

absl::StatusOr<std::optional<Model>> OpModel(std::string_view name, expr::Compiler& compiler) {
  const size_t cut = name.rfind('_');
  const std::optional<DType> named = ops::FindFunction(name) == nullptr && cut != name.npos
                                         ? DTypeNamed(name.substr(cut + 1))
                                         : std::nullopt;
  const std::string_view stem = named ? name.substr(0, cut) : name;
  const ops::Function* function = ops::FindFunction(stem);
  if (function == nullptr) return std::nullopt;
  for (const DType dtype : named ? absl::MakeConstSpan(&*named, 1) : kPlainDTypes) {
    std::optional<Model> model = FunctionModel(*function, dtype, compiler);
    if (!model || (named && model->inputs.empty())) continue;
    model->name = name;
    return model;
  }
  return absl::NotFoundError(
      absl::StrCat(stem, " takes no inputs of ", NameOf(named.value_or(kPlainDTypes[0]))));
}

absl::StatusOr<std::string> OpExpression(const Model& model, const InferParameters& parameters) {
  CallArguments arguments;
  for (const auto& [name, value] : parameters) {
    const std::optional<bool> takes_string = TakesString(model.call, name);
    if (!takes_string) {
      ABSL_RETURN_IF_ERROR(CheckForeign(model.call, name));
      continue;
    }
    absl::StatusOr<std::string> text = ArgumentText(value, *takes_string);
    ABSL_RETURN_IF_ERROR(InContext("parameter " + Quoted(name), text.status()));
    arguments[name] = *std::move(text);
  }
  if (!arguments.empty()) return CallText(model, std::move(arguments));
  if (model.call.required.empty()) return model.expression;
  return absl::InvalidArgumentError(
      absl::StrCat("the request's parameters need: ", absl::StrJoin(model.call.required, ", ")));
}

std::optional<std::string> SiblingName(const Model& model, DType dtype) {
  const auto takes = [&](const ops::Form& form) { return form.op->Takes(dtype); };
  if (!model.IsOp() || std::ranges::none_of(model.call.function->forms, takes)) return std::nullopt;
  return absl::StrCat(model.call.function->name, "_", NameOf(dtype));
}

}  // namespace lanewise::server
