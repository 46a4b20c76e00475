#include "kernels/expr/pass_builder.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_join.h"
#include "kernels/expr/registers.h"
#include "kernels/ops/table.h"

namespace lanewise::expr {
namespace {

using Kind = Instruction::Kind;

// A node as seen through a chain of views, which is a position in PassBuilder::chains_.
struct Use {
  NodeId node;
  int chain;

  friend auto operator<=>(const Use&, const Use&) = default;
};

class PassBuilder {
 public:
  PassBuilder(absl::Span<const Node> nodes, absl::Span<const Slot> homes)
      : nodes_(nodes), homes_(homes) {}

  absl::StatusOr<Stage> Build(absl::Span<const PassResult> results) && {
    for (const PassResult& result : results) values_[{result.value, 0}] = kNotYet;
    // Operands have smaller ids, so going down meets each use after all its users.
    for (auto use = values_.end(); use != values_.begin();) {
      --use;
      for (const Use operand : OperandsOf(use->first)) values_[operand] = kNotYet;
      if (values_.size() > kMaxInstructions) return TooLargeExpanded();
    }
    for (auto& [use, value] : values_) {
      if (!IsLeaf(use.node)) value = EmitInner(use);
    }
    for (const PassResult& result : results) EmitStore(result);
    return Stage{std::move(pass_), std::move(load_slots_), std::move(store_slots_)};
  }

 private:
  static constexpr int kNotYet = -1;

  struct Link {
    NodeId view;
    int outer;  // The rest of the chain; 0 is the empty one.

    friend auto operator<=>(const Link&, const Link&) = default;
  };

  bool IsLeaf(NodeId id) const {
    const Node& node = nodes_[id];
    return homes_[id] != kNoSlot || node.operands.empty() || node.kind == Node::Kind::kConstant;
  }

  absl::InlinedVector<Use, 3> OperandsOf(Use use) {
    if (IsLeaf(use.node)) return {};
    const Node& node = nodes_[use.node];
    if (node.IsView()) {
      const auto [entry, is_new] = chain_ids_.try_emplace({use.node, use.chain}, chains_.size());
      if (is_new) chains_.push_back(entry->first);
      use.chain = entry->second;
    }
    absl::InlinedVector<Use, 3> operands;
    for (const NodeId operand : node.BroadcastOperands()) {
      operands.push_back({operand, nodes_[operand].rank == 0 ? 0 : use.chain});
    }
    return operands;
  }

  int Emit(Instruction instruction) {
    pass_.code.push_back(std::move(instruction));
    return static_cast<int>(pass_.code.size()) - 1;
  }

  template <class T>
  static int Append(std::vector<T>& list, T item) {
    list.push_back(std::move(item));
    return static_cast<int>(list.size()) - 1;
  }

  // Loads come just before their first user. A constant is repeated for each user, so that the
  // structure does not depend on which constants happen to be equal.
  int ValueOf(Use use) {
    const Node& node = nodes_[use.node];
    if (node.kind == Node::Kind::kConstant) {
      return Emit({.kind = Kind::kConstant,
                   .dtype = node.dtype,
                   .index = Append(pass_.constants, node.constant)});
    }
    int& value = values_.at(use);
    if (value != kNotYet) return value;
    Load load{use.node, node.dtype, homes_[use.node] == kNoSlot};
    load_slots_.push_back(homes_[use.node]);
    for (int chain = use.chain; chain != 0; chain = chains_[chain].outer) {
      load.views.push_back(chains_[chain].view);
    }
    value = Emit(
        {.kind = Kind::kLoad, .dtype = node.dtype, .index = Append(pass_.loads, std::move(load))});
    return value;
  }

  int EmitInner(Use use) {
    const Node& node = nodes_[use.node];
    Instruction instruction{.kind = Kind::kCast,
                            .dtype = node.dtype,
                            .op = node.op,
                            .node = use.node,
                            .can_fault = node.raises_fault};
    for (const Use operand : OperandsOf(use)) instruction.operands.push_back(ValueOf(operand));
    if (node.IsView()) return instruction.operands[0];
    if (node.kind == Node::Kind::kBitcast) instruction.kind = Kind::kBitcast;
    if (node.kind == Node::Kind::kTake) {
      instruction.kind = Kind::kTake;
      instruction.index = Append(pass_.tables, homes_[node.operands[0]]);
    }
    if (node.kind == Node::Kind::kOp) {
      instruction.kind = Kind::kOp;
      for (size_t i = 0; i < node.operands.size(); ++i) {
        if (node.op->operands[i] != ops::Role::kCondition) {
          instruction.compute = node.op->ComputeType(nodes_[node.operands[i]].dtype);
        }
      }
    }
    return Emit(std::move(instruction));
  }

  void EmitStore(const PassResult& result) {
    int value = ValueOf({result.value, 0});
    const DType dtype = pass_.code[value].dtype;
    const Kind kind = pass_.code[value].kind;
    if (dtype == DType::kBool && (kind == Kind::kLoad || kind == Kind::kTake)) {
      value = Emit({.kind = Kind::kCast, .dtype = dtype, .operands = {value}});
    }
    store_slots_.push_back(result.slot);
    Emit({.kind = Kind::kStore,
          .dtype = dtype,
          .operands = {value},
          .index = Append(pass_.stores, result.store)});
  }

  const absl::Span<const Node> nodes_;
  const absl::Span<const Slot> homes_;
  std::vector<Link> chains_ = {{}};
  std::map<Link, int> chain_ids_;
  std::map<Use, int> values_;  // The instruction for each use that the results need.
  Pass pass_;
  Slots load_slots_;
  Slots store_slots_;
};

int CostOf(const Instruction& instruction) {
  if (instruction.kind == Kind::kConstant) return 0;
  if (instruction.kind == Kind::kTake) return 64;
  if (instruction.kind != Kind::kOp) return 2;
  // Half the lanes, and longer polynomials.
  return 2 + instruction.op->cost * (SizeOf(RealOf(instruction.compute)) == 8 ? 3 : 1);
}

void Summarize(Pass& pass) {
  for (Instruction& instruction : pass.code) {
    pass.widest_element = std::max(pass.widest_element, SizeOf(instruction.dtype));
    pass.op_count += instruction.kind == Kind::kOp ? 1 : 0;
    instruction.cost = CostOf(instruction);
    pass.cost += instruction.cost;
    int64_t detail =
        instruction.op == nullptr ? 0 : static_cast<int64_t>(ops::IndexOf(*instruction.op));
    if (instruction.kind == Kind::kLoad) {
      detail = pass.loads[instruction.index].is_index ? 1 : 0;
    }
    if (instruction.kind == Kind::kStore) {
      const Store& store = pass.stores[instruction.index];
      detail = store.combine == nullptr ? -store.step - store.offset
                                        : static_cast<int64_t>(ops::IndexOf(*store.combine));
    }
    absl::StrAppend(&pass.structure, std::to_underlying(instruction.kind), ".",
                    IndexOf(instruction.dtype), ".", detail, instruction.can_fault ? "!" : ":",
                    absl::StrJoin(instruction.operands, ","), ";");
  }
}

}  // namespace

absl::StatusOr<Stage> BuildPass(absl::Span<const Node> nodes, absl::Span<const Slot> homes,
                                absl::Span<const PassResult> results) {
  ABSL_ASSIGN_OR_RETURN(Stage stage, PassBuilder(nodes, homes).Build(results));
  AllocateRegisters(stage.pass);
  Summarize(stage.pass);
  return stage;
}

}  // namespace lanewise::expr
