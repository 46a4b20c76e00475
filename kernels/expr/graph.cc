#include "kernels/expr/graph.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "kernels/ops/casts.h"

namespace lanewise::expr {

NodeId Graph::Add(Node node) {
  const std::string_view constant(reinterpret_cast<const char*>(node.constant.data()),
                                  node.constant.size());
  std::string meaning =
      absl::StrCat(std::to_underlying(node.kind), NameOf(node.dtype), " ",
                   node.op == nullptr ? "" : node.op->formula, " ",
                   absl::StrJoin(node.operands, ","), " ", absl::StrJoin(node.integers, ","), " ",
                   node.reduction.last_only, node.reduction.keep_dimensions, constant);
  const auto [entry, is_new] = by_meaning_.try_emplace(std::move(meaning), nodes_.size());
  if (is_new) {
    for (const NodeId operand : node.BroadcastOperands()) {
      if (node.kind != Node::Kind::kReduce) node.rank = std::max(node.rank, nodes_[operand].rank);
    }
    node.raises_fault |= node.kind == Node::Kind::kTake;
    node.can_fault = node.raises_fault || std::ranges::any_of(node.operands, [&](NodeId id) {
                       return nodes_[id].can_fault;
                     });
    nodes_.push_back(std::move(node));
  }
  return entry->second;
}

NodeId Graph::Constant(const Number& number, DType dtype) {
  Node node{.kind = Node::Kind::kConstant, .dtype = dtype};
  WriteElement(dtype, number, node.constant.data());
  return Add(std::move(node));
}

NodeId Graph::Cast(NodeId id, DType dtype) {
  while (nodes_[id].dtype != dtype) {
    const DType next = ops::NextCast(nodes_[id].dtype, dtype);
    id = Add({.kind = Node::Kind::kCast, .dtype = next, .operands = {id}});
  }
  return id;
}

}  // namespace lanewise::expr
