#include "kernels/expr/plan.h"

#include <algorithm>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_join.h"
#include "kernels/expr/limits.h"
#include "kernels/tensor/text.h"

namespace lanewise::expr {
namespace {

using NodeShapes = absl::InlinedVector<Shape, 8>;

absl::Status BroadcastError(const Source& source, const Node& node, const NodeShapes& shapes) {
  std::vector<std::string> operands;
  for (size_t i = node.operands.size() - node.BroadcastOperands().size(); i < node.operands.size();
       ++i) {
    const Shape& shape = shapes[node.operands[i]];
    if (shape.empty()) continue;
    std::string text = source.Quote(node.operand_spans[i]) + " of shape " + ShapeText(shape);
    if (!std::ranges::contains(operands, text)) operands.push_back(std::move(text));
  }
  return source.Error(node.head, "cannot broadcast ", absl::StrJoin(operands, " with "));
}

// Turns the shape that a node's operands broadcast to into its own.
void Reshape(const Node& node, Shape& shape) {
  if (node.kind == Node::Kind::kIndex) shape = {node.integers[0]};
  if (node.kind == Node::Kind::kPermute) shape = Permuted(shape, node.integers);
  if (node.kind == Node::Kind::kDeinterleave) {
    shape.back() = (shape.back() + 1 - node.integers[0]) / 2;
  }
  if (node.kind == Node::Kind::kInterleave) {
    if (shape.empty()) shape = {1};
    shape.back() *= 2;
  }
  if (node.kind == Node::Kind::kReduce) {
    std::fill(node.reduction.last_only ? shape.end() - 1 : shape.begin(), shape.end(), 1);
    shape.resize(node.rank);
  }
}

absl::StatusOr<NodeShapes> InferShapes(const Program& program, absl::Span<const Shape> inputs) {
  const Source source(program.text);
  NodeShapes shapes(inputs.begin(), inputs.end());
  shapes.reserve(program.nodes.size());
  for (const Node& node : absl::MakeSpan(program.nodes).subspan(inputs.size())) {
    Shape& shape = shapes.emplace_back();
    for (const NodeId operand : node.BroadcastOperands()) {
      if (!Broadcast(shapes[operand], shape)) return BroadcastError(source, node, shapes);
    }
    Reshape(node, shape);
    if (const auto count = CheckedElementCount(shape); !count.ok()) {
      return InContext(source.Position(node.head), count.status());
    }
  }
  return shapes;
}

int64_t ReducedCount(const Node& node, const Shape& operand) {
  return node.reduction.last_only ? operand.back() : ElementCount(operand);
}

Layout LayoutOf(const Program& program, const NodeShapes& shapes, const Load& load, size_t rank) {
  Layout layout = Layout::Dense(shapes[load.node]);
  const Node& source = program.nodes[load.node];
  if (source.kind == Node::Kind::kCount && load.is_index) {
    layout.offset = ReducedCount(source, shapes[source.integers[0]]);
  }
  for (const NodeId id : load.views) {
    const Node& view = program.nodes[id];
    layout.BroadcastTo(view.rank);
    if (view.kind == Node::Kind::kPermute) layout.strides = Permuted(layout.strides, view.integers);
    if (view.kind == Node::Kind::kFlip) {
      for (const int64_t dimension : view.integers) {
        layout.Slice(dimension, shapes[id][dimension] - 1, -1);
      }
    }
    if (view.kind == Node::Kind::kDeinterleave) {
      layout.Slice(view.rank - 1, view.integers[0], shapes[id].back() == 1 ? 0 : 2);
    }
  }
  layout.BroadcastTo(rank);
  return layout;
}

// Adds a sweep over `shape`, unless that is empty.
void AddSweep(const Stage& stage, Shape shape, const NodeShapes& shapes, Plan& plan) {
  const Pass& pass = stage.pass;
  if (shape.empty()) shape = {1};
  shape.back() /= pass.stores[0].step;
  if (ElementCount(shape) == 0) return;
  PassPlan planned{.pass = &pass,
                   .elements = ElementCount(shape),
                   .shape = std::move(shape),
                   .load_slots = stage.load_slots,
                   .store_slots = stage.store_slots};
  for (const Load& load : pass.loads) {
    planned.layouts.push_back(LayoutOf(*plan.program, shapes, load, planned.shape.size()));
  }
  for (const Slot table : pass.tables) {
    planned.table_elements.push_back(plan.slots[table].elements());
  }
  Coalesce(planned.shape, absl::MakeSpan(planned.layouts));
  plan.passes.push_back(std::move(planned));
}

absl::Status AddReduction(const Stage& stage, const NodeShapes& shapes, Plan& plan) {
  const Store& store = stage.pass.stores[0];
  const Node& node = plan.program->nodes[store.node];
  const Shape& operand = shapes[node.operands[0]];
  if (ReducedCount(node, operand) == 0) {
    if (stage.sequels.size() == 1) {
      return Source(plan.program->text)
          .Error(node.head, "no elements have a largest or smallest: the shape is ",
                 ShapeText(operand));
    }
    AddSweep(stage.sequels[1], shapes[store.node], shapes, plan);
  }
  if (ElementCount(operand) == 0) return absl::OkStatus();
  AddSweep(stage, operand, shapes, plan);
  plan.passes.back().reduced_columns = ReducedCount(node, operand);
  while (plan.passes.back().groups_in_row() > 1) {
    PassPlan& last = plan.passes.back();
    const int64_t columns = last.groups_in_row();
    const int64_t elements = last.reduced_rows() * columns;
    const auto partials = static_cast<Slot>(plan.slots.size());
    plan.slots.push_back({node.dtype, {elements}});
    last.store_slots = {partials};
    plan.passes.push_back({.pass = &stage.sequels[0].pass,
                           .elements = elements,
                           .shape = {elements},
                           .layouts = {Layout::Dense({elements})},
                           .load_slots = {partials},
                           .store_slots = stage.store_slots,
                           .reduced_columns = columns});
  }
  return absl::OkStatus();
}

absl::Status AddStage(const Stage& stage, const NodeShapes& shapes, Plan& plan) {
  const Store& first = stage.pass.stores[0];
  if (first.combine != nullptr) return AddReduction(stage, shapes, plan);
  const auto has_same_shape = [&](const Store& store) {
    return shapes[store.node] == shapes[first.node];
  };
  const bool together = std::ranges::all_of(stage.pass.stores, has_same_shape);
  for (const Stage& part : together ? absl::MakeConstSpan(&stage, 1) : stage.apart) {
    AddSweep(part, shapes[part.pass.stores[0].node], shapes, plan);
  }
  return absl::OkStatus();
}

}  // namespace

std::optional<size_t> PassPlan::TransposedDimension() const {
  constexpr int64_t kJump = 16;
  constexpr int64_t kShortestSide = 8;
  if (reduced_columns > 0) return std::nullopt;
  for (const Layout& layout : layouts) {
    if (std::abs(layout.strides.back()) < kJump) continue;
    for (size_t i = 0; i + 1 < shape.size(); ++i) {
      if (std::abs(layout.strides[i]) == 1 && shape[i] >= kShortestSide) return i;
    }
  }
  return std::nullopt;
}

size_t Plan::BatchKey() const {
  size_t key = 0;
  for (const PassPlan& planned : passes) {
    key = absl::HashOf(key, planned.pass->structure);
    for (const Layout& layout : planned.layouts) {
      key = absl::HashOf(key, layout.AccessOver(planned.shape));
    }
  }
  return key;
}

absl::Status Plan::Fault(const Instruction& instruction) const {
  const Span head = program->nodes[instruction.node].head;
  return Source(program->text)
      .Error(head, instruction.op == nullptr ? "an index is out of range" : instruction.op->fault);
}

absl::StatusOr<Plan> MakePlan(std::shared_ptr<const Program> program,
                              absl::Span<const Shape> shapes) {
  ABSL_ASSIGN_OR_RETURN(const NodeShapes all, InferShapes(*program, shapes));
  Plan plan{.program = std::move(program)};
  for (const NodeId id : plan.program->slots) {
    plan.slots.push_back({plan.program->nodes[id].dtype, all[id]});
  }
  for (const Stage& stage : plan.program->stages) ABSL_RETURN_IF_ERROR(AddStage(stage, all, plan));
  int64_t work = 0;
  for (const PassPlan& planned : plan.passes) {
    work += planned.elements * std::max(planned.pass->op_count, 1);
  }
  if (work > kMaxElements) {
    return OverLimit("the request", kMaxElements, "elements of work (elements times ops)");
  }
  return plan;
}

size_t TotalBytes(absl::Span<const TensorSpec> specs) {
  size_t bytes = 0;
  for (const TensorSpec& spec : specs) bytes += spec.bytes();
  return bytes;
}

}  // namespace lanewise::expr
