// A compiled expression: passes of straight-line code, which both back ends run.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "kernels/expr/graph.h"

namespace lanewise::expr {

// A tensor in memory. A program's slots are its inputs, then its outputs, then its temporaries.
using Slot = int;
inline constexpr Slot kNoSlot = -1;
using Slots = absl::InlinedVector<Slot, 4>;

// Reads a slot through views and broadcasting.
struct Load {
  NodeId node = 0;
  DType dtype = DType::kBool;
  bool is_index = false;                 // Then it has no slot, and gives the flat index itself.
  absl::InlinedVector<NodeId, 2> views;  // The innermost first.
};

// Values are reduced in one fixed tree over their row-major index: neighbours in pairs, then those
// pairs in pairs, and so on, with the identity where one has no partner. So any aligned group of a
// power of two is a subtree, and back ends may cut the work as they like. A pass reduces groups of
// up to this many; further passes reduce its results.
inline constexpr int64_t kReductionGroup = 4096;

// Writes the pass's i-th value to element `i * step + offset` of a slot, or reduces its values.
struct Store {
  NodeId node = 0;
  int step = 1;
  int offset = 0;
  // For a reduction, which is its pass's only store: the op that joins two values.
  const ops::Op* combine = nullptr;
  Element identity = {};
};

// Two ops of ops/chain.h as one: the first gives an operand of the second, which is its only user.
struct Chain {
  int first = 0;
  int second = 0;
  int position = 0;                  // Of that operand.
  std::array<int, 3> operands = {};  // The first's two, then the second's other one.
};

struct Instruction {
  enum class Kind : uint8_t {
    kLoad,      // Pass::loads[index].
    kConstant,  // Pass::constants[index].
    kCast,      // A direct conversion. From bool to bool, it makes every true a 1.
    kBitcast,
    kOp,     // `op`, in the dtype `compute`.
    kTake,   // From Pass::tables[index], by indices and perhaps a mask.
    kStore,  // Pass::stores[index].
  };

  // Whether an operand or the result of this dtype is a half type, which the op converts.
  bool Converts(DType other) const {
    return kind == Kind::kOp && other != compute && ComputeTypeOf(other) == compute;
  }

  Kind kind = Kind::kLoad;
  DType dtype = DType::kBool;
  absl::InlinedVector<int, 3> operands;  // Earlier instructions.
  int index = 0;
  const ops::Op* op = nullptr;
  DType compute = DType::kBool;
  NodeId node = 0;
  bool can_fault = false;
  int cost = 0;  // Its part of Pass::cost.
  // Where a back end that works on tiles keeps the result. No operand shares it.
  int tile_register = 0;
  // A way to compute it without the operand in between. Registers allow for either way.
  std::optional<Chain> chain;
};

// One sweep over a shape, which all that it stores has.
struct Pass {
  std::vector<Instruction> code;
  std::vector<Load> loads;
  std::vector<Store> stores;
  std::vector<Element> constants;
  std::vector<Slot> tables;
  int tile_registers = 0;
  size_t widest_element = 1;
  int op_count = 0;
  // About the float32 vector instructions for an element.
  int cost = 0;
  // Equal for passes with the same code, whatever their constants, slots and views.
  std::string structure;
};

// A pass in its place in a program. Back ends see only the pass, and the slots of its PassPlan.
struct Stage {
  Pass pass;
  Slots load_slots;
  Slots store_slots;
  // One for each store, to run instead if the stores' shapes turn out to differ.
  std::vector<Stage> apart;
  // For a reduction: the one that reduces this one's results further, then the one that stores the
  // result for no elements, if there is such a result.
  std::vector<Stage> sequels;
};

// Immutable once compiled.
struct Program {
  std::string text;
  std::vector<Node> nodes;
  std::vector<NodeId> slots;
  size_t input_count = 0;
  size_t output_count = 0;
  std::vector<Stage> stages;  // In the order that they run.
  size_t bytes = 0;           // About the memory that it holds.
};

}  // namespace lanewise::expr
