#include "kernels/cpu/schedule.h"

#include <algorithm>
#include <bit>

namespace lanewise::cpu {
namespace {

constexpr int64_t kLongRow = 1024;

Loop LoopOf(const Target& target, const expr::Pass& pass, const expr::Instruction& instruction) {
  using enum expr::Instruction::Kind;
  if (instruction.kind == kBitcast) return target.CastLoop(instruction.dtype, instruction.dtype);
  if (instruction.kind == kCast) {
    return target.CastLoop(pass.code[instruction.operands[0]].dtype, instruction.dtype);
  }
  if (instruction.kind != kOp) return nullptr;
  bool converts = instruction.Converts(instruction.dtype);
  for (const int operand : instruction.operands) {
    converts |= instruction.Converts(pass.code[operand].dtype);
  }
  return converts ? target.HalvesLoop(*instruction.op)
                  : target.OpLoop(*instruction.op, instruction.compute);
}

void AddStep(const Target& target, const expr::Pass& pass, absl::Span<const Loader> loaders,
             Schedule& schedule) {
  auto& steps = schedule.steps;
  const expr::Instruction& instruction = pass.code[steps.size()];
  const size_t size = SizeOf(instruction.dtype);
  Step& step = steps.emplace_back(Step{&instruction, instruction.operands, size,
                                       target.Copier(size), LoopOf(target, pass, instruction)});
  for (const int operand : instruction.operands) {
    step.variation.along_rows |= steps[operand].variation.along_rows;
    step.variation.between_rows |= steps[operand].variation.between_rows;
  }
  if (instruction.kind == expr::Instruction::Kind::kLoad) {
    step.variation = loaders[instruction.index].variation();
  } else if (instruction.kind == expr::Instruction::Kind::kStore) {
    step.variation = {true, true};
    if (pass.stores[instruction.index].step == 1)
      steps[instruction.operands[0]].store = instruction.index;
  }
  if (step.variation.IsInvariant()) step.kept = kTileLanes;
}

// Where the first op of a chain changes less often than the second, it is cheaper apart.
void JoinChains(const Target& target, Schedule& schedule) {
  for (Step& step : schedule.steps) {
    const std::optional<expr::Chain>& chain = step.instruction->chain;
    if (!chain) continue;
    Step& first = schedule.steps[step.operands[chain->position]];
    if (first.variation != step.variation) continue;
    first.is_chained = true;
    step.operands = chain->operands;
    step.loop =
        target.ChainLoop(step.instruction->dtype, chain->first, chain->second, chain->position);
  }
}

void ChooseTile(const expr::PassPlan& planned, absl::Span<const Loader> loaders,
                Schedule& schedule) {
  using enum expr::Instruction::Kind;
  constexpr size_t kCacheBytes = 16 << 10;  // Half of a small L1 cache.
  const expr::Pass& pass = *planned.pass;
  // Dense loads are read in place, and results are written in place.
  absl::InlinedVector<bool, 16> is_used(pass.tile_registers);
  for (const Step& step : schedule.steps) {
    const expr::Instruction& instruction = *step.instruction;
    if (!step.RunsForEachTile() || instruction.kind == kStore) continue;
    const bool in_place =
        instruction.kind == kLoad ? loaders[instruction.index].dense() != nullptr : step.store >= 0;
    if (!in_place) is_used[instruction.tile_register] = true;
  }
  const size_t used = std::ranges::count(is_used, true);
  const size_t fitting = kCacheBytes / ((used + 1) * pass.widest_element);
  // A lone loop has nothing to keep in the cache, and only its short tail goes through registers.
  const bool is_lone = used == 0 && pass.stores.size() == 1;
  schedule.register_elements =
      is_lone ? kTileLanes : static_cast<int64_t>(std::max(std::bit_floor(fitting), 2 * kMaxLanes));
  schedule.tile_elements = is_lone ? planned.elements : schedule.register_elements;
}

// A value that is one row over and over is computed once, far enough for a tile from any column.
void KeepRows(const expr::PassPlan& planned, int64_t elements, Schedule& schedule) {
  constexpr int64_t kMostBytes = 256 << 10;
  const int64_t columns = planned.shape.back();
  const int64_t length = CeilDivide(columns + schedule.register_elements, kTileLanes) * kTileLanes;
  // Long rows can be read in place, so there is less to gain.
  const int64_t least_uses = columns <= schedule.register_elements ? 2 : 16;
  if (elements < least_uses * length) return;
  const auto repeats = [](const Step& step) {
    return step.variation.along_rows && !step.variation.between_rows;
  };
  const auto size = static_cast<int64_t>(planned.pass->widest_element);
  if (std::ranges::count_if(schedule.steps, repeats) * length * size > kMostBytes) return;
  for (Step& step : schedule.steps) {
    if (repeats(step)) step.kept = length;
  }
}

// Within a row, what changes only between rows is computed once.
bool RowsPay(int64_t columns, absl::Span<const Step> steps) {
  constexpr int64_t kCostOfARow = 3000;  // In the units of Op::cost.
  int64_t spared = 0;
  for (const Step& step : steps) {
    const ops::Op* op = step.instruction->op;
    const bool binds = op != nullptr && op->binds_last.Contains(step.instruction->compute);
    const Variation variation = (binds ? steps[step.operands[1]] : step).variation;
    if (variation.along_rows || !variation.between_rows) continue;
    // Loads and conversions cost what it takes to write their values.
    spared += op != nullptr ? op->cost : static_cast<int64_t>(step.size);
  }
  return columns >= kLongRow || (columns >= 2 * kTileLanes && spared * columns >= kCostOfARow);
}

int RowLoopOf(const expr::PassPlan& planned, absl::Span<const Loader> loaders,
              absl::Span<const Step> steps) {
  using enum expr::Instruction::Kind;
  const int64_t columns = planned.shape.back();
  if (planned.shape.size() != 2 || planned.reduced_columns > 0 || columns < 2 * kTileLanes ||
      columns >= kLongRow) {
    return -1;
  }
  int loop = -1;
  bool has_column = false;
  for (const Step& step : steps) {
    const expr::Instruction& instruction = *step.instruction;
    if (!step.RunsForEachTile() || instruction.kind == kStore) continue;
    if (instruction.kind != kLoad) {
      if (loop >= 0 || step.store < 0 || instruction.CanFault()) return -1;
      loop = static_cast<int>(&step - steps.data());
    } else if (loaders[instruction.index].IsColumn()) {
      has_column = true;
    } else if (loaders[instruction.index].dense() == nullptr) {
      return -1;
    }
  }
  return has_column && planned.pass->stores.size() == 1 ? loop : -1;
}

}  // namespace

Schedule MakeSchedule(const Target& target, const expr::PassPlan& planned,
                      absl::Span<const Loader> loaders, int64_t elements) {
  const expr::Pass& pass = *planned.pass;
  Schedule schedule;
  schedule.steps.reserve(pass.code.size());
  while (schedule.steps.size() < pass.code.size()) AddStep(target, pass, loaders, schedule);
  JoinChains(target, schedule);
  ChooseTile(planned, loaders, schedule);
  KeepRows(planned, elements, schedule);
  schedule.row_loop = RowLoopOf(planned, loaders, schedule.steps);
  schedule.prefers_rows = schedule.row_loop < 0 && RowsPay(planned.shape.back(), schedule.steps);
  return schedule;
}

}  // namespace lanewise::cpu
