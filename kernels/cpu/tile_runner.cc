#include "kernels/cpu/tile_runner.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "kernels/cpu/move.h"

namespace lanewise::cpu {
namespace {

using Kind = expr::Instruction::Kind;

constexpr auto kLanes = static_cast<int64_t>(kMaxLanes);

struct alignas(kMaxLanes) Line {
  std::array<std::byte, kMaxLanes> bytes;
};

std::byte* ThreadScratch(size_t bytes) {
  thread_local std::vector<Line> lines;
  if (lines.size() * sizeof(Line) < bytes) lines.resize(bytes / sizeof(Line));
  return reinterpret_cast<std::byte*>(lines.data());
}

}  // namespace

TileRunner::TileRunner(const Target& target, const expr::PassPlan& planned,
                       absl::Span<const Buffer> slots)
    : planned_(planned), pass_(*planned.pass), slots_(slots), redirects_(pass_.loads.size()) {
  steps_.reserve(pass_.code.size());
  for (const expr::Instruction& instruction : pass_.code) {
    steps_.push_back(MakeStep(target, instruction));
  }
  ChooseTile();
  for (Step& step : steps_) step.periodic = IsPeriodic(step);
  AssignScratch();
  for (Step& step : steps_) {
    if (step.invariant) Execute(step, {0, kLanes, kLanes, false});
    if (!step.periodic) continue;
    const int load = step.instruction->index;
    Gather(step.copy, step.size, slots[planned.load_slots[load]].data(), planned.shape,
           planned.layouts[load], 0, register_elements_ + planned.shape.back(), step.period);
  }
}

bool TileRunner::ReadsMemory(const Step& step) const {
  return step.instruction->kind == Kind::kLoad &&
         planned_.load_slots[step.instruction->index] != expr::kNoSlot;
}

void TileRunner::ChooseTile() {
  constexpr size_t kCacheBytes = 16 << 10;  // Half of a small L1 cache.
  // Dense loads are read in place, and results are written in place.
  absl::InlinedVector<bool, 16> is_used(pass_.tile_registers);
  for (const Step& step : steps_) {
    if (step.invariant || step.instruction->kind == Kind::kStore) continue;
    const bool in_place = step.instruction->kind == Kind::kLoad
                              ? ReadsMemory(step) && step.access == Access::kDense
                              : step.store >= 0;
    if (!in_place) is_used[step.instruction->tile_register] = true;
  }
  const size_t used = std::ranges::count(is_used, true);
  const size_t fitting = kCacheBytes / ((used + 1) * pass_.widest_element);
  // A lone op has nothing to keep in the cache, and only its short tail goes through registers.
  const bool is_lone = used == 0 && pass_.stores.size() == 1;
  register_elements_ =
      is_lone ? kLanes : static_cast<int64_t>(std::max(std::bit_floor(fitting), 2 * kMaxLanes));
  tile_elements_ = is_lone ? planned_.elements : register_elements_;
}

bool TileRunner::IsPeriodic(const Step& step) const {
  if (!ReadsMemory(step) || step.access != Access::kStrided) return false;
  const Strides& strides = planned_.layouts[step.instruction->index].strides;
  return strides.back() != 0 && std::ranges::count(strides, 0) + 1 == std::ssize(strides) &&
         planned_.shape.back() <= register_elements_ && planned_.elements >= 4 * register_elements_;
}

Loop TileRunner::LoopOf(const Target& target, const expr::Instruction& instruction) const {
  if (instruction.kind == Kind::kBitcast) {
    return target.CastLoop(instruction.dtype, instruction.dtype);
  }
  if (instruction.kind == Kind::kCast) {
    return target.CastLoop(pass_.code[instruction.operands[0]].dtype, instruction.dtype);
  }
  if (instruction.kind != Kind::kOp) return nullptr;
  bool converts = instruction.Converts(instruction.dtype);
  for (const int operand : instruction.operands) {
    converts |= instruction.Converts(pass_.code[operand].dtype);
  }
  return converts ? target.HalvesLoop(*instruction.op)
                  : target.OpLoop(*instruction.op, instruction.compute);
}

TileRunner::Step TileRunner::MakeStep(const Target& target, const expr::Instruction& instruction) {
  Step step{.instruction = &instruction, .size = SizeOf(instruction.dtype)};
  step.copy = target.Copier(step.size);
  step.invariant = std::ranges::all_of(instruction.operands,
                                       [&](int operand) { return steps_[operand].invariant; });
  step.loop = LoopOf(target, instruction);
  if (instruction.kind == Kind::kLoad) {
    const Layout& layout = planned_.layouts[instruction.index];
    step.access = layout.AccessOver(planned_.shape);
    step.invariant = step.access == Access::kUniform;
  } else if (instruction.kind == Kind::kStore) {
    step.invariant = false;
    if (pass_.stores[instruction.index].step == 1) {
      steps_[instruction.operands[0]].store = instruction.index;
    }
  }
  return step;
}

// Of a step whose value outlasts a tile; otherwise 0.
size_t TileRunner::OwnBytes(const Step& step) const {
  if (step.periodic) return 2 * register_elements_ * step.size;
  return step.invariant ? kMaxLanes * step.size : 0;
}

void TileRunner::AssignScratch() {
  // A line apart, so that registers do not share their cache sets.
  const size_t register_bytes = register_elements_ * pass_.widest_element + sizeof(Line);
  size_t bytes = pass_.tile_registers * register_bytes;
  for (const Step& step : steps_) bytes += OwnBytes(step);
  std::byte* const registers = ThreadScratch(bytes);
  std::byte* next = registers + pass_.tile_registers * register_bytes;
  for (Step& step : steps_) {
    step.period = next;
    step.scratch =
        step.invariant ? next : registers + step.instruction->tile_register * register_bytes;
    next += OwnBytes(step);
  }
}

void TileRunner::Run(int64_t first, int64_t count, bool in_one_row) {
  const auto run_tile = [&](const Tile& tile) {
    for (Step& step : steps_) {
      if (!step.invariant && fault_ == nullptr) Execute(step, tile);
    }
  };
  if (count < kLanes) return run_tile({first, count, kLanes, in_one_row});
  const int64_t end = first + count;
  while (end - first >= kLanes) {
    const int64_t length = std::min(tile_elements_, (end - first) / kLanes * kLanes);
    run_tile({first, length, length, in_one_row});
    first += length;
  }
  // The tail overlaps what is done already, and writes the same values there.
  if (first < end) run_tile({end - kLanes, kLanes, kLanes, in_one_row});
}

void TileRunner::Execute(Step& step, const Tile& tile) {
  const expr::Instruction& instruction = *step.instruction;
  if (instruction.kind == Kind::kLoad) {
    step.value = Load(step, tile);
  } else if (instruction.kind == Kind::kStore) {
    Store(step, tile);
  } else if (instruction.kind == Kind::kConstant) {
    step.value = Uniform(step, pass_.constants[instruction.index].data());
  } else {
    step.value = Compute(step, tile);
  }
}

std::byte* TileRunner::StoreAddress(int store, size_t size, const Tile& tile) const {
  if (sink_ != nullptr) return sink_ + (tile.first - sink_first_) * size;
  const int64_t element = tile.first * pass_.stores[store].step + pass_.stores[store].offset;
  return slots_[planned_.store_slots[store]].data() + element * size;
}

std::byte* TileRunner::Destination(const Step& step, const Tile& tile) const {
  const bool direct = step.store >= 0 && !step.invariant && tile.count == tile.padded;
  return direct ? StoreAddress(step.store, step.size, tile) : step.scratch;
}

Operand TileRunner::Uniform(const Step& step, const std::byte* element) {
  const int64_t present = element == step.scratch ? 1 : 0;
  step.copy(element, 0, kLanes - present, step.scratch + present * step.size);
  return {step.scratch, true};
}

Operand TileRunner::Compute(const Step& step, const Tile& tile) {
  const expr::Instruction& instruction = *step.instruction;
  std::array<Operand, ops::kMaxOperands + 1> operands;
  operands[instruction.operands.size()].dtype = instruction.dtype;
  bool uniform = true;
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    const Step& source = steps_[instruction.operands[i]];
    operands[i] = {source.value.data, source.value.uniform, source.instruction->dtype};
    uniform = uniform && operands[i].uniform;
  }
  std::byte* out = uniform ? step.scratch : Destination(step, tile);
  const int64_t count = uniform ? 1 : tile.padded;
  bool faulty = false;
  if (instruction.kind == Kind::kTake) {
    const Buffer& table = slots_[pass_.tables[instruction.index]];
    faulty = Take(step.size, {table.data(), planned_.table_elements[instruction.index]},
                  reinterpret_cast<const int64_t*>(operands[0].data), operands[0].uniform ? 0 : 1,
                  operands[1].data, operands[1].uniform ? 0 : 1, count, out);
  } else {
    faulty = step.loop(operands.data(), out, count);
  }
  if (faulty && fault_ == nullptr) fault_ = &instruction;
  return uniform ? Uniform(step, out) : Operand{out};
}

Operand TileRunner::Load(const Step& step, const Tile& tile) const {
  const int index = step.instruction->index;
  const Layout& layout = planned_.layouts[index];
  const expr::Slot slot = planned_.load_slots[index];
  const auto size = static_cast<int64_t>(step.size);
  if (step.periodic && tile.count == tile.padded) {
    return {step.period + tile.first % planned_.shape.back() * size};
  }
  std::byte* out = Destination(step, tile);
  if (slot == expr::kNoSlot) {
    GatherOffsets(planned_.shape, layout, tile.first, step.invariant ? 1 : tile.count, out);
    if (step.invariant) return Uniform(step, out);
  } else {
    const std::byte* buffer = slots_[slot].data();
    const Redirection& redirect = redirects_[index];
    const bool whole = tile.count == tile.padded;
    const int64_t stride = layout.strides.back();
    if (step.access == Access::kDense && whole) return {buffer + tile.first * size};
    if (redirect.elements != nullptr) {
      return {redirect.elements + (tile.first - redirect.first) * size};
    }
    if (step.invariant || (tile.in_one_row && (stride == 0 || (stride == 1 && whole)))) {
      const std::byte* start = buffer + layout.OffsetAt(planned_.shape, tile.first) * size;
      return stride == 0 ? Uniform(step, start) : Operand{start};
    }
    Gather(step.copy, step.size, buffer, planned_.shape, layout, tile.first, tile.count, out);
  }
  // Padding repeats a real element, so that it raises no fault of its own.
  if (tile.padded > tile.count) {
    step.copy(out, 0, tile.padded - tile.count, out + tile.count * size);
  }
  return {out};
}

void TileRunner::Store(const Step& step, const Tile& tile) const {
  const expr::Store& store = pass_.stores[step.instruction->index];
  const Operand& value = steps_[step.instruction->operands[0]].value;
  std::byte* out = StoreAddress(step.instruction->index, step.size, tile);
  if (value.data == out) return;
  const int64_t stride = value.uniform ? 0 : 1;
  if (store.step == 1) return step.copy(value.data, stride, tile.count, out);
  CopyStrided(step.size, value.data, stride, tile.count, out, store.step);
}

}  // namespace lanewise::cpu
