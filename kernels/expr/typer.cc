#include "kernels/expr/typer.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_join.h"
#include "kernels/expr/lexer.h"
#include "kernels/expr/limits.h"
#include "kernels/expr/resolve.h"
#include "kernels/ops/table.h"
#include "kernels/tensor/text.h"

namespace lanewise::expr {
namespace {

constexpr std::pair<std::string_view, Number> kConstants[] = {
    {"True", true},         {"False", false},  {"pi", std::numbers::pi},
    {"e", std::numbers::e}, {"inf", HUGE_VAL}, {"nan", double{NAN}}};

class Typer {
 public:
  Typer(const Source& source, ScalarEvaluator evaluate) : source_(source), evaluate_(evaluate) {}

  absl::Status Declare(const Signature& signature) {
    for (const Signature::Input& input : signature.inputs) {
      const auto position = static_cast<int64_t>(graph_.nodes().size());
      const NodeId node =
          graph_.Add({.dtype = input.dtype, .integers = {position}, .rank = input.rank});
      ABSL_RETURN_IF_ERROR(Declare(input.name, Value::Tensor(graph_, node)));
    }
    for (const Signature::Scalar& scalar : signature.scalars) {
      ABSL_RETURN_IF_ERROR(Declare(scalar.name, Value::Literal(scalar.value)));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<TypedExpression> Run(absl::Span<const Term> terms) && {
    for (const Term& term : terms) {
      ABSL_ASSIGN_OR_RETURN(Value value, Evaluate(term));
      value.span = term.span;
      values_.push_back(std::move(value));
    }
    const Value& last = values_.back();
    TypedExpression typed;
    for (const Value& value : last.kind == Value::Kind::kTuple ? last.items : std::vector{last}) {
      if (!value.IsNumeric()) {
        return source_.Error(value.span, source_.Quote(value.span), " is no tensor or number");
      }
      typed.outputs.push_back(value.IsTensor() ? value.node
                                               : graph_.Constant(value.number, value.dtype));
    }
    typed.nodes = std::move(graph_).TakeNodes();
    return typed;
  }

 private:
  absl::Status Declare(std::string_view name, const Value& value) {
    if (!IsName(name)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "input ", Quoted(name), " needs a name of letters, digits and _, with no digit first"));
    }
    if (names_.try_emplace(name, value).second) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat("two inputs are named ", Quoted(name)));
  }

  absl::StatusOr<Value> Evaluate(const Term& term) {
    switch (term.kind) {
      case Term::Kind::kName:
        return Find(term);
      case Term::Kind::kNumber:
        return Value::Literal(term.number);
      case Term::Kind::kString:
        return Value{.kind = Value::Kind::kString, .text = term.text};
      case Term::Kind::kCall:
        return EvaluateCall(term);
      case Term::Kind::kTuple:
        return Collect(term, Value::Kind::kTuple);
      case Term::Kind::kList:
        return Collect(term, Value::Kind::kList);
      case Term::Kind::kAssignment:
        break;
    }
    return Assign(term);
  }

  absl::StatusOr<Value> Find(const Term& term) const {
    if (const auto found = names_.find(term.text); found != names_.end()) return found->second;
    for (const auto& [name, number] : kConstants) {
      if (name == term.text) return Value::Literal(number);
    }
    if (const auto dtype = DTypeNamed(term.text)) {
      return Value{.kind = Value::Kind::kDType, .dtype = *dtype};
    }
    if (term.text == "None") return Value{};
    return UnknownName(term);
  }

  absl::Status UnknownName(const Term& term) const {
    if (ops::FindFunction(term.text) != nullptr) {
      return source_.Error(term.span, Quoted(term.text), " is an op and no input; call it, as in ",
                           term.text, "(x)");
    }
    std::vector<std::string_view> known;
    for (const auto& [name, value] : names_) known.push_back(name);
    std::ranges::sort(known);
    const std::string inputs = known.empty() ? "; there are no inputs"
                                             : "; there are " + Quoted(absl::StrJoin(known, ", "));
    for (const auto& [name, number] : kConstants) known.push_back(name);
    for (const DTypeInfo& info : kDTypes) known.push_back(info.name);
    const std::string suggestion = Suggestion(term.text, known);
    return source_.Error(term.span, "unknown name ", Quoted(term.text),
                         suggestion.empty() ? inputs : suggestion);
  }

  absl::StatusOr<Value> EvaluateCall(const Term& term) {
    std::vector<Argument> arguments;
    arguments.reserve(term.children.size());
    for (const Term::Child& child : term.children) {
      arguments.push_back({values_[child.term], child.keyword});
    }
    return ResolveCall({source_, graph_, evaluate_, term.text, term.head}, arguments);
  }

  // Tuples inside are flattened, so that `frexp(x), y` has three outputs.
  absl::StatusOr<Value> Collect(const Term& term, Value::Kind kind) const {
    Value sequence{.kind = kind};
    for (const Term::Child& child : term.children) {
      const Value& item = values_[child.term];
      if (item.kind == Value::Kind::kList) {
        return source_.Error(item.span, "a list only names dimensions");
      }
      if (!item.IsSequence()) sequence.items.push_back(item);
      sequence.items.append_range(item.items);
      if (sequence.items.size() > kMaxOutputs) {
        return OverLimit("the expression", kMaxOutputs, "outputs, or items in a list");
      }
    }
    return sequence;
  }

  absl::StatusOr<Value> Assign(const Term& term) {
    const Value& value = values_[term.children[0].term];
    const size_t count = term.targets.size();
    if (count > 1 && value.items.size() != count) {
      return source_.Error(term.span, count, " names need as many values, but ",
                           source_.Quote(value.span), " gives ",
                           value.IsSequence() ? value.items.size() : 1);
    }
    for (size_t i = 0; i < count; ++i) names_[term.targets[i]] = count > 1 ? value.items[i] : value;
    return Value{};
  }

  const Source& source_;
  const ScalarEvaluator evaluate_;
  Graph graph_;
  absl::flat_hash_map<std::string_view, Value> names_;
  std::vector<Value> values_;  // By term.
};

}  // namespace

absl::StatusOr<TypedExpression> Type(const Source& source, absl::Span<const Term> terms,
                                     const Signature& signature, ScalarEvaluator evaluate) {
  Typer typer(source, evaluate);
  ABSL_RETURN_IF_ERROR(typer.Declare(signature));
  return std::move(typer).Run(terms);
}

}  // namespace lanewise::expr
