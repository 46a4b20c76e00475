#include "kernels/cpu/variation.h"

#include <algorithm>
#include <functional>

namespace lanewise::cpu {

absl::InlinedVector<Variation, 32> VariationsOf(const expr::PassPlan& planned) {
  using enum expr::Instruction::Kind;
  absl::InlinedVector<Variation, 32> variations;
  for (const expr::Instruction& instruction : planned.pass->code) {
    Variation variation;
    for (const int operand : instruction.operands) variation |= variations[operand];
    if (instruction.kind == kStore) variation = {true, true};
    if (instruction.kind == kLoad) {
      const auto& strides = planned.layouts[instruction.index].strides;
      variation = {strides.back() != 0,
                   std::any_of(strides.begin(), strides.end() - 1, std::identity())};
    }
    variations.push_back(variation);
  }
  return variations;
}

}  // namespace lanewise::cpu
