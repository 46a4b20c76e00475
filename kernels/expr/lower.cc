#include "kernels/expr/lower.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "absl/status/status_macros.h"
#include "kernels/expr/pass_builder.h"

namespace lanewise::expr {
namespace {

// Which nodes must be in memory before others can use them: the tables of gathers, and what is no
// function of one element of each operand. Nodes that no output needs are left out.
std::vector<bool> NeededInMemory(absl::Span<const Node> nodes, absl::Span<const NodeId> outputs) {
  std::vector<bool> live(nodes.size());
  std::vector<bool> needed(nodes.size());
  for (const NodeId output : outputs) live[output] = true;
  for (size_t id = nodes.size(); id-- > 0;) {
    if (!live[id]) continue;
    for (const NodeId operand : nodes[id].operands) live[operand] = true;
    if (nodes[id].kind == Node::Kind::kTake) needed[nodes[id].operands[0]] = true;
    if (nodes[id].kind == Node::Kind::kInterleave || nodes[id].kind == Node::Kind::kReduce) {
      needed[id] = true;
    }
  }
  return needed;
}

// The pass that puts a node into a slot, which then is its home.
absl::StatusOr<Stage> BuildInMemory(absl::Span<const Node> nodes, std::vector<Slot>& homes,
                                    NodeId id, Slot slot) {
  const Node& node = nodes[id];
  const Store reducing{.node = id, .combine = node.op, .identity = node.constant};
  std::vector<PassResult> results = {{id, slot, {id}}};
  if (node.kind == Node::Kind::kInterleave) {
    results = {{node.operands[0], slot, {id, 2, 0}}, {node.operands[1], slot, {id, 2, 1}}};
  }
  if (node.kind == Node::Kind::kReduce) results = {{node.operands[0], slot, reducing}};
  ABSL_ASSIGN_OR_RETURN(Stage stage, BuildPass(nodes, homes, results));
  homes[id] = slot;
  if (node.kind != Node::Kind::kReduce) return stage;
  ABSL_ASSIGN_OR_RETURN(stage.sequels.emplace_back(),
                        BuildPass(nodes, homes, {{id, slot, reducing}}));
  for (const int64_t of_nothing : node.integers) {
    ABSL_ASSIGN_OR_RETURN(stage.sequels.emplace_back(),
                          BuildPass(nodes, homes, {{static_cast<NodeId>(of_nothing), slot, {id}}}));
  }
  return stage;
}

// Outputs of one rank share a pass, in the hope that they have one shape.
absl::StatusOr<Stage> BuildShared(absl::Span<const Node> nodes, absl::Span<const Slot> homes,
                                  absl::Span<const PassResult> results) {
  ABSL_ASSIGN_OR_RETURN(Stage stage, BuildPass(nodes, homes, results));
  if (results.size() == 1) return stage;
  for (const PassResult& result : results) {
    ABSL_ASSIGN_OR_RETURN(stage.apart.emplace_back(), BuildPass(nodes, homes, {result}));
  }
  return stage;
}

}  // namespace

absl::Status Lower(absl::Span<const NodeId> outputs, Program& program) {
  const std::vector<Node>& nodes = program.nodes;
  std::vector<NodeId>& slots = program.slots;
  slots.resize(program.input_count);
  std::ranges::iota(slots, 0);
  std::vector<Slot> homes(slots);
  homes.resize(nodes.size(), kNoSlot);
  slots.append_range(outputs);
  program.output_count = outputs.size();

  size_t instructions = 0;
  const std::vector<bool> needed = NeededInMemory(nodes, outputs);
  for (auto id = static_cast<NodeId>(program.input_count); id < std::ssize(nodes); ++id) {
    if (!needed[id]) continue;
    const Slot slot = std::ranges::find(slots, id) - slots.begin();
    if (slot == std::ssize(slots)) slots.push_back(id);
    ABSL_ASSIGN_OR_RETURN(program.stages.emplace_back(), BuildInMemory(nodes, homes, id, slot));
    // Passes repeat the work that they share.
    instructions += program.stages.back().pass.code.size();
    if (instructions > kMaxInstructions) return TooLargeExpanded();
  }

  std::map<size_t, std::vector<PassResult>> by_rank;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const NodeId id = outputs[i];
    const auto slot = static_cast<Slot>(program.input_count + i);
    if (homes[id] != slot) by_rank[nodes[id].rank].push_back({id, slot, {id}});
  }
  for (const auto& [rank, results] : by_rank) {
    ABSL_ASSIGN_OR_RETURN(program.stages.emplace_back(), BuildShared(nodes, homes, results));
  }
  return absl::OkStatus();
}

}  // namespace lanewise::expr
