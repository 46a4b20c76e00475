#include "kernels/expr/registers.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "kernels/ops/chain.h"

namespace lanewise::expr {
namespace {

// The op's number in a chain, if it can be in one.
std::optional<int> LinkOf(const Pass& pass, const Instruction& instruction) {
  const auto converts = [&](int operand) { return pass.code[operand].dtype != instruction.dtype; };
  if (instruction.op == nullptr || !ops::kChainedDTypes.Contains(instruction.dtype) ||
      std::ranges::any_of(instruction.operands, converts)) {
    return std::nullopt;
  }
  const auto* found = std::ranges::find(ops::kChainedFormulas, instruction.op->formula);
  if (found == ops::kChainedFormulas.end()) return std::nullopt;
  return found - ops::kChainedFormulas.begin();
}

void FindChains(Pass& pass) {
  std::vector<int> uses(pass.code.size());
  for (const Instruction& instruction : pass.code) {
    for (const int operand : instruction.operands) ++uses[operand];
  }
  for (Instruction& instruction : pass.code) {
    const std::optional<int> second = LinkOf(pass, instruction);
    for (int position = 0; second && !instruction.chain && position < 2; ++position) {
      const Instruction& inner = pass.code[instruction.operands[position]];
      const std::optional<int> first = LinkOf(pass, inner);
      if (!first || inner.chain || uses[instruction.operands[position]] > 1) continue;
      instruction.chain = {
          *first,
          *second,
          position,
          {inner.operands[0], inner.operands[1], instruction.operands[1 - position]}};
    }
  }
}

// What the instruction reads, whether it runs as a chain or not.
absl::InlinedVector<int, 6> ReadBy(const Instruction& instruction) {
  absl::InlinedVector<int, 6> read(instruction.operands.begin(), instruction.operands.end());
  if (const auto& chain = instruction.chain)
    read.insert(read.end(), chain->operands.begin(), chain->operands.end());
  return read;
}

}  // namespace

void AllocateRegisters(Pass& pass) {
  using enum Instruction::Kind;
  FindChains(pass);
  std::vector<size_t> last_use(pass.code.size());
  for (size_t i = 0; i < pass.code.size(); ++i) {
    for (const int operand : ReadBy(pass.code[i])) last_use[operand] = i;
  }
  std::vector<int> free;
  for (size_t i = 0; i < pass.code.size(); ++i) {
    Instruction& instruction = pass.code[i];
    if (instruction.kind == kStore || instruction.kind == kConstant) continue;
    if (free.empty()) free.push_back(pass.tile_registers++);
    instruction.tile_register = free.back();
    free.pop_back();
    for (const int operand : ReadBy(instruction)) {
      if (pass.code[operand].kind == kConstant || last_use[operand] != i) continue;
      free.push_back(pass.code[operand].tile_register);
      last_use[operand] = 0;
    }
  }
}

}  // namespace lanewise::expr
