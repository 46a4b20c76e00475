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

int64_t TileElements(const expr::Pass& pass) {
  constexpr size_t kRegisterBytes = 16 << 10;  // Half of a small L1 cache.
  const size_t fitting = kRegisterBytes / (std::max(pass.tile_registers, 1) * pass.widest_element);
  return static_cast<int64_t>(std::max(std::bit_floor(fitting), 2 * kMaxLanes));
}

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
    : planned_(planned),
      pass_(*planned.pass),
      slots_(slots),
      tile_elements_(TileElements(pass_)),
      redirects_(pass_.loads.size()) {
  steps_.reserve(pass_.code.size());
  for (const expr::Instruction& instruction : pass_.code) {
    steps_.push_back(MakeStep(target, instruction));
  }
  AssignScratch();
  for (Step& step : steps_) {
    if (step.invariant) Execute(step, {0, kLanes, kLanes, false});
  }
}

TileRunner::Step TileRunner::MakeStep(const Target& target, const expr::Instruction& instruction) {
  Step step{.instruction = &instruction, .size = SizeOf(instruction.dtype)};
  step.runs = &target.Runs(step.size);
  step.invariant = std::ranges::all_of(instruction.operands,
                                       [&](int operand) { return steps_[operand].invariant; });
  if (instruction.kind == Kind::kLoad) {
    step.access = planned_.layouts[instruction.index].AccessOver(planned_.shape);
    step.invariant = step.access == Access::kUniform;
  } else if (instruction.kind == Kind::kOp) {
    step.loop = target.OpLoop(*instruction.op, instruction.compute);
  } else if (instruction.kind == Kind::kCast) {
    step.loop = target.CastLoop(pass_.code[instruction.operands[0]].dtype, instruction.dtype);
  } else if (instruction.kind == Kind::kBitcast) {
    step.loop = target.CastLoop(instruction.dtype, instruction.dtype);
  } else if (instruction.kind == Kind::kStore) {
    step.invariant = false;
    if (pass_.stores[instruction.index].step == 1) {
      steps_[instruction.operands[0]].store = instruction.index;
    }
  }
  return step;
}

void TileRunner::AssignScratch() {
  // A line apart, so that registers do not share their cache sets.
  const size_t register_bytes = tile_elements_ * pass_.widest_element + sizeof(Line);
  size_t bytes = pass_.tile_registers * register_bytes;
  for (const Step& step : steps_) bytes += step.invariant ? kMaxLanes * step.size : 0;
  std::byte* const registers = ThreadScratch(bytes);
  std::byte* next = registers + pass_.tile_registers * register_bytes;
  for (Step& step : steps_) {
    step.scratch =
        step.invariant ? next : registers + step.instruction->tile_register * register_bytes;
    if (step.invariant) next += kMaxLanes * step.size;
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
  const bool direct = step.store >= 0 && tile.count == tile.padded;
  return direct ? StoreAddress(step.store, step.size, tile) : step.scratch;
}

Operand TileRunner::Uniform(const Step& step, const std::byte* element) {
  const int64_t present = element == step.scratch ? 1 : 0;
  step.runs->copy(element, 0, kLanes - present, step.scratch + present * step.size);
  return {step.scratch, true};
}

Operand TileRunner::Compute(const Step& step, const Tile& tile) {
  const expr::Instruction& instruction = *step.instruction;
  std::array<Operand, ops::kMaxOperands> operands;
  bool uniform = true;
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    operands[i] = steps_[instruction.operands[i]].value;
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
  std::byte* out = step.invariant ? step.scratch : Destination(step, tile);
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
    Gather(*step.runs, step.size, buffer, planned_.shape, layout, tile.first, tile.count, out);
  }
  // Padding repeats a real element, so that it raises no fault of its own.
  if (tile.padded > tile.count)
    step.runs->copy(out, 0, tile.padded - tile.count, out + tile.count * size);
  return {out};
}

void TileRunner::Store(const Step& step, const Tile& tile) const {
  const expr::Store& store = pass_.stores[step.instruction->index];
  const Operand& value = steps_[step.instruction->operands[0]].value;
  std::byte* out = StoreAddress(step.instruction->index, step.size, tile);
  if (value.data == out) return;
  const int64_t stride = value.uniform ? 0 : 1;
  if (store.step == 1) return step.runs->copy(value.data, stride, tile.count, out);
  CopyStrided(step.size, value.data, stride, tile.count, out, store.step);
}

}  // namespace lanewise::cpu
