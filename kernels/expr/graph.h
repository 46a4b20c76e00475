// The typed graph of an expression: tensors and what each is made from. It knows ranks, not shapes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "kernels/expr/source.h"
#include "kernels/ops/op.h"
#include "kernels/tensor/number.h"

namespace lanewise::expr {

// A position in Graph::nodes().
using NodeId = int;

// One element of any dtype, as it is in memory.
struct alignas(8) Element : std::array<std::byte, 16> {};

struct Node {
  enum class Kind : uint8_t {
    kInput,         // `integers` is its position among the inputs.
    kConstant,      // `constant`. An operand only lends it a shape.
    kIndex,         // 0, 1, 2, ... in int64; `integers` is the length.
    kCast,          // A direct conversion.
    kBitcast,       // The same bytes as another dtype.
    kOp,            // `op`, on operands in the types that it computes in or converts.
    kFlip,          // `integers` are the dimensions to reverse.
    kPermute,       // `integers` is the operand's dimension for each of the result's.
    kDeinterleave,  // Every other element of the last dimension, from `integers` on.
    kInterleave,    // Two operands in turns along the last dimension.
    kTake,          // Operands: a table, int64 indices, and perhaps a mask; 0 where that is false.
    kReduce,        // `op` joins the operand's elements; `constant` is its identity. `integers` is
                    // the node of the result for no elements, if there is such a result.
    kCount,         // How many elements of the node `integers` a reduction joins into one.
  };

  struct Reduction {
    bool last_only = false;
    bool keep_dimensions = false;
  };

  // Whether it only maps indices, so that it can be moved down to the loads.
  bool IsView() const {
    return kind == Kind::kFlip || kind == Kind::kPermute || kind == Kind::kDeinterleave;
  }

  // Those that broadcast to its shape, or to the shape that it views or reduces.
  absl::Span<const NodeId> BroadcastOperands() const {
    return absl::MakeSpan(operands).subspan(kind == Kind::kTake ? 1 : 0);
  }

  Kind kind = Kind::kInput;
  DType dtype = DType::kBool;
  absl::InlinedVector<NodeId, 3> operands;
  absl::InlinedVector<int64_t, 2> integers;
  const ops::Op* op = nullptr;
  Element constant = {};
  Reduction reduction;
  size_t rank = 0;
  // Whether computing it can fail for some elements; and whether that or anything that it is made
  // from can.
  bool raises_fault = false;
  bool can_fault = false;
  // For errors: where the call and each of its operands are in the text.
  Span head;
  absl::InlinedVector<Span, 3> operand_spans;
};

// Nodes come after their operands, and no two compute the same.
class Graph {
 public:
  const std::vector<Node>& nodes() const { return nodes_; }
  const Node& operator[](NodeId id) const { return nodes_[id]; }

  // Adds `node`, or finds its equal.
  NodeId Add(Node node);

  // `dtype` must hold `number`, if it is an integer dtype.
  NodeId Constant(const Number& number, DType dtype);

  // `id` in `dtype`, through as many direct conversions as that takes.
  NodeId Cast(NodeId id, DType dtype);

  std::vector<Node> TakeNodes() && { return std::move(nodes_); }

 private:
  std::vector<Node> nodes_;
  absl::flat_hash_map<std::string, NodeId> by_meaning_;
};

}  // namespace lanewise::expr
