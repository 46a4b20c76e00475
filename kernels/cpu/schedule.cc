#include "kernels/cpu/schedule.h"

#include <algorithm>
#include <bit>

namespace lanewise::cpu {
namespace {

using Kind = expr::Instruction::Kind;

constexpr size_t kCacheBytes = 16 << 10;  // For tile registers: half of a small L1 cache.
// A value that repeats a row of up to this length is soon worth computing once.
constexpr int64_t kShortRow = 2048;
constexpr int64_t kMostRowBytes = 256 << 10;

Loop LoopOf(const Target& target, const expr::Pass& pass, const expr::Instruction& instruction) {
  using enum Kind;
  if (instruction.kind == kBitcast) return target.CastLoop(instruction.dtype, instruction.dtype);
  if (instruction.kind == kCast) {
    return target.CastLoop(pass.code[instruction.operands[0]].dtype, instruction.dtype);
  }
  if (instruction.kind != kOp) return nullptr;
  DType half = instruction.dtype;
  for (const int operand : instruction.operands) {
    if (instruction.Converts(pass.code[operand].dtype)) half = pass.code[operand].dtype;
  }
  return instruction.Converts(half) ? target.HalvesLoop(*instruction.op, half)
                                    : target.OpLoop(*instruction.op, instruction.compute);
}

void AddStep(const Target& target, const expr::Pass& pass, Variation variation,
             Schedule& schedule) {
  Step& step = schedule.steps.emplace_back(target, pass, pass.code[schedule.steps.size()]);
  step.variation = variation;
  if (step.variation.along_rows) return;
  step.pace = step.variation.between_rows ? Pace::kColumn : Pace::kOnce;
  if (step.pace == Pace::kOnce) step.kept = UniformLanes(step.size);
}

// Where the first op of a chain changes less often than the second, it is cheaper apart.
void JoinChains(const Target& target, Schedule& schedule) {
  for (Step& step : schedule.steps) {
    const std::optional<expr::Chain>& chain = step.instruction->chain;
    if (!chain) continue;
    Step& first = schedule.steps[step.operands[chain->position]];
    if (first.variation != step.variation) continue;
    first.pace = Pace::kNever;
    step.operands = chain->operands;
    step.loop =
        target.ChainLoop(step.instruction->dtype, chain->first, chain->second, chain->position);
  }
}

bool HasColumns(const Schedule& schedule) {
  return std::ranges::contains(schedule.steps, Pace::kColumn, &Step::pace);
}

// Results go straight to their tensors, unless they are to bypass the caches.
void ChooseTraffic(const expr::PassPlan& planned, absl::Span<const Loader> loaders, bool in_blocks,
                   Schedule& schedule) {
  constexpr size_t kNearBytes = 8 << 20;
  constexpr size_t kFarBytes = 32 << 20;
  size_t bytes = 0;
  for (const Step& step : schedule.steps) {
    const expr::Instruction& instruction = *step.instruction;
    if (instruction.kind == Kind::kStore ||
        (instruction.kind == Kind::kLoad && loaders[instruction.index].dense() != nullptr)) {
      bytes += planned.elements * step.size;
    }
  }
  const bool is_aligned =
      !schedule.by_rows || planned.shape.size() == 1 || planned.shape.back() % kTileLanes == 0;
  schedule.prefetches = bytes > kNearBytes && !in_blocks;
  schedule.streams = bytes > kFarBytes && !in_blocks && is_aligned && planned.reduced_columns == 0;
  for (const Step& step : schedule.steps) {
    const expr::Instruction& instruction = *step.instruction;
    if (instruction.kind == Kind::kStore && !schedule.streams &&
        planned.pass->stores[instruction.index].step == 1) {
      schedule.steps[instruction.operands[0]].store = instruction.index;
    }
  }
}

// The tile registers that hold something. Dense loads are read in place, and results are written in
// place.
size_t UsedRegisters(const expr::Pass& pass, absl::Span<const Loader> loaders,
                     const Schedule& schedule) {
  absl::InlinedVector<bool, 16> is_used(pass.tile_registers);
  for (const Step& step : schedule.steps) {
    const expr::Instruction& instruction = *step.instruction;
    const bool is_expanded = step.pace == Pace::kColumn && !schedule.by_rows;
    if ((step.pace != Pace::kTile && !is_expanded) || instruction.kind == Kind::kStore) continue;
    const bool in_place = instruction.kind == Kind::kLoad
                              ? loaders[instruction.index].dense() != nullptr
                              : step.store >= 0 && !is_expanded;
    if (!in_place) is_used[instruction.tile_register] = true;
  }
  return std::ranges::count(is_used, true);
}

// Whether each tile costs a step more than a call: it walks a layout, or prepares a divisor.
bool SetsUpEachTile(const Step& step, absl::Span<const Loader> loaders, const Schedule& schedule) {
  const expr::Instruction& instruction = *step.instruction;
  if (step.pace != Pace::kTile) return false;
  if (instruction.kind == Kind::kLoad) {
    return loaders[instruction.index].dense() == nullptr && step.variation.between_rows;
  }
  return instruction.op != nullptr && instruction.op->binds_last.Contains(instruction.compute) &&
         !schedule.steps[step.operands[1]].variation.along_rows;
}

void ChooseTile(const expr::PassPlan& planned, absl::Span<const Loader> loaders,
                Schedule& schedule) {
  // Memory and arithmetic overlap only if the processor sees a whole tile's worth of both.
  constexpr size_t kOverlappingBytes = 1 << 10;
  const expr::Pass& pass = *planned.pass;
  const size_t used = UsedRegisters(pass, loaders, schedule);
  // A lone loop has nothing to keep in the cache, and only its short tail goes through registers.
  if (used == 0 && pass.stores.size() == 1) {
    schedule.prefetches = false;
    schedule.streams = false;
    schedule.register_elements = kTileLanes;
    schedule.tile_elements = planned.elements;
    return;
  }
  size_t bytes = kCacheBytes / (used + 1);
  const auto sets_up = [&](const Step& step) { return SetsUpEachTile(step, loaders, schedule); };
  if (schedule.prefetches) {
    bytes =
        std::min(bytes, kOverlappingBytes * (std::ranges::any_of(schedule.steps, sets_up) ? 4 : 1));
  }
  schedule.register_elements = schedule.tile_elements =
      static_cast<int64_t>(std::max(std::bit_floor(bytes / pass.widest_element), 2 * kMaxLanes));
}

// A value that is one row over and over is computed once, far enough for a tile from any column.
void KeepRows(const expr::PassPlan& planned, int64_t elements, Schedule& schedule) {
  const int64_t columns = planned.shape.back();
  const int64_t length = CeilDivide(columns + schedule.register_elements, kTileLanes) * kTileLanes;
  // Long rows can be read in place, so there is less to gain.
  if (elements < (columns <= kShortRow ? 2 : 16) * length) return;
  const auto repeats = [](const Step& step) {
    return step.pace == Pace::kTile && !step.variation.between_rows;
  };
  const auto size = static_cast<int64_t>(planned.pass->widest_element);
  if (std::ranges::count_if(schedule.steps, repeats) * length * size > kMostRowBytes) return;
  for (Step& step : schedule.steps) {
    if (!repeats(step)) continue;
    step.pace = Pace::kOnce;
    step.kept = length;
  }
}

// Of the columns, only those that tiles read are kept, for as many rows as a tile can touch.
void KeepColumns(const expr::PassPlan& planned, Schedule& schedule) {
  for (const Step& step : schedule.steps) {
    if (step.pace != Pace::kTile) continue;
    for (const int operand : step.operands) schedule.steps[operand].is_read_by_tiles = true;
  }
  if (!HasColumns(schedule)) return;
  const int64_t touched = schedule.by_rows ? 1 : schedule.tile_elements / planned.shape.back() + 2;
  schedule.column_rows = CeilDivide(touched, kTileLanes) * kTileLanes;
  for (Step& step : schedule.steps) {
    if (step.pace == Pace::kColumn && step.is_read_by_tiles) {
      step.kept = schedule.column_rows * schedule.SpreadOf(step);
    }
  }
}

// What lies past a row's end must be there to read, and raise no fault.
bool MayOverreach(absl::Span<const Loader> loaders, const Schedule& schedule) {
  return std::ranges::none_of(schedule.steps, [&](const Step& step) {
    const expr::Instruction& instruction = *step.instruction;
    return step.pace == Pace::kTile &&
           (instruction.can_fault ||
            (instruction.kind == Kind::kLoad && loaders[instruction.index].dense() == nullptr));
  });
}

bool RepeatsRows(const expr::PassPlan& planned, const Schedule& schedule) {
  const auto has_own_loop = [&](const Step& step) {
    if (step.instruction->kind != Kind::kStore) return true;
    const Step& value = schedule.steps[step.operands[0]];
    return value.store == step.instruction->index && value.pace == Pace::kTile &&
           value.loop != nullptr;
  };
  return schedule.may_overreach && schedule.column_rows > 0 && !schedule.prefetches &&
         planned.shape.back() <= schedule.tile_elements &&
         std::ranges::all_of(schedule.steps, has_own_loop);
}

}  // namespace

Step::Step(const Target& target, const expr::Pass& pass, const expr::Instruction& instruction)
    : instruction(&instruction),
      operands(instruction.operands),
      size(SizeOf(instruction.dtype)),
      copy(target.Copier(size)),
      loop(LoopOf(target, pass, instruction)) {}

bool HasRoomForRows(const expr::PassPlan& planned, int64_t count) {
  const auto size = static_cast<int64_t>(planned.pass->widest_element);
  const int64_t longest = (planned.shape.back() + kTileLanes) * size + int64_t{kCacheBytes} / 2;
  return planned.shape.size() > 1 && planned.shape.back() <= kShortRow &&
         count * longest <= kMostRowBytes;
}

Schedule MakeSchedule(const Target& target, const expr::PassPlan& planned,
                      absl::Span<const Loader> loaders, int64_t elements, bool in_blocks) {
  constexpr int64_t kLongRow = 1024;
  const expr::Pass& pass = *planned.pass;
  const bool has_rows = planned.shape.size() > 1;
  Schedule schedule;
  schedule.steps.reserve(pass.code.size());
  for (const Variation variation : VariationsOf(planned))
    AddStep(target, pass, variation, schedule);
  JoinChains(target, schedule);
  schedule.by_rows = !has_rows || in_blocks ||
                     planned.shape.back() >= (HasColumns(schedule) ? 2 * kTileLanes : kLongRow);
  ChooseTraffic(planned, loaders, in_blocks, schedule);
  ChooseTile(planned, loaders, schedule);
  if (!has_rows) return schedule;
  KeepRows(planned, elements, schedule);
  KeepColumns(planned, schedule);
  schedule.may_overreach = MayOverreach(loaders, schedule);
  schedule.repeats_rows = RepeatsRows(planned, schedule);
  return schedule;
}

}  // namespace lanewise::cpu
