// What a term evaluates to while an expression is being typed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/expr/graph.h"
#include "kernels/expr/source.h"

namespace lanewise::expr {

struct Value {
  enum class Kind : uint8_t { kNone, kTensor, kLiteral, kDType, kString, kTuple, kList };

  static Value Tensor(const Graph& graph, NodeId node) {
    return {.kind = Kind::kTensor, .dtype = graph[node].dtype, .node = node};
  }
  static Value Literal(const Number& number) {
    return {.kind = Kind::kLiteral, .dtype = DTypeOf(number), .number = number};
  }

  bool IsTensor() const { return kind == Kind::kTensor; }
  bool IsLiteral() const { return kind == Kind::kLiteral; }
  bool IsNumeric() const { return IsTensor() || IsLiteral(); }
  bool IsSequence() const { return kind == Kind::kTuple || kind == Kind::kList; }

  // A literal with a whole value, also one that came as a float.
  std::optional<int64_t> AsInteger() const {
    if (!IsLiteral() || dtype == DType::kBool || !Holds(DType::kInt64, number)) return std::nullopt;
    if (dtype == DType::kInt64) return std::get<int64_t>(number);
    return static_cast<int64_t>(AsComplex(number).real());
  }

  Kind kind = Kind::kNone;
  DType dtype = DType::kBool;  // Of a tensor or literal, or the dtype named.
  NodeId node = 0;
  Number number;
  std::string_view text;
  std::vector<Value> items;  // None of them is a sequence.
  Span span;
};

// Applies an op's formula, in a dtype that it computes in, to one element of each operand. Gives
// nothing if the formula finds a fault.
using ScalarEvaluator = std::optional<Element> (*)(const ops::Op& op, DType compute,
                                                   absl::Span<const Element> operands);

// A call that is being typed, and all that typing it needs.
struct Call {
  // INVALID_ARGUMENT at the call's name or operator.
  template <class... Parts>
  absl::Status Error(const Parts&... parts) const {
    return source.Error(head, name, parts...);
  }

  // Such as "'x' (float32)".
  std::string Describe(const Value& value) const {
    if (!value.IsTensor()) return source.Quote(value.span);
    return absl::StrCat(source.Quote(value.span), " (", NameOf(value.dtype), ")");
  }

  const Source& source;
  Graph& graph;
  ScalarEvaluator evaluate;
  std::string_view name;
  Span head;
};

}  // namespace lanewise::expr
