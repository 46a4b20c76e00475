#include "kernels/cpu/tile_runner.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "kernels/cpu/move.h"

namespace lanewise::cpu {
namespace {

using Kind = expr::Instruction::Kind;

struct alignas(kMaxLanes) Line {
  std::array<std::byte, kMaxLanes> bytes;
};

std::byte* ThreadScratch(size_t bytes) {
  thread_local std::vector<Line> lines;
  if (lines.size() * sizeof(Line) < bytes) lines.resize(bytes / sizeof(Line));
  return reinterpret_cast<std::byte*>(lines.data());
}

absl::InlinedVector<Loader, 4> LoadersOf(const Target& target, const expr::PassPlan& planned,
                                         absl::Span<const Buffer> slots) {
  absl::InlinedVector<Loader, 4> loaders;
  for (size_t i = 0; i < planned.layouts.size(); ++i)
    loaders.emplace_back(target, planned, i, slots);
  return loaders;
}

}  // namespace

TileRunner::TileRunner(const Target& target, const expr::PassPlan& planned,
                       absl::Span<const Buffer> slots, int64_t elements)
    : planned_(planned),
      pass_(*planned.pass),
      slots_(slots),
      loaders_(LoadersOf(target, planned, slots)),
      schedule_(MakeSchedule(target, planned, loaders_, elements)) {
  ChoosePrefetches();
  AssignScratch();
  for (Step& step : schedule_.steps) {
    if (step.kept > 0 && !step.is_chained) Execute(step, {0, step.kept, step.kept, false});
  }
}

void TileRunner::ChoosePrefetches() {
  constexpr size_t kCachedBytes = 1 << 20;
  const bool is_cached = planned_.elements * pass_.widest_element <= kCachedBytes;
  if (is_cached || schedule_.tile_elements == planned_.elements) return;
  for (size_t i = 0; i < loaders_.size(); ++i) {
    const std::byte* dense = loaders_[i].dense();
    if (dense != nullptr) prefetcher_.Add(dense, SizeOf(pass_.loads[i].dtype));
  }
  for (const Step& step : schedule_.steps) {
    if (step.RunsForEachTile() && step.loop != nullptr) prefetcher_.ExpectAdvance();
    if (step.store < 0 || planned_.reduced_columns > 0) continue;
    prefetcher_.Add(slots_[planned_.store_slots[step.store]].data(), step.size);
  }
}

// The tile registers, then the values that outlast a tile.
void TileRunner::AssignScratch() {
  // A line apart, so that registers do not share their cache sets.
  const size_t register_bytes = schedule_.register_elements * pass_.widest_element + sizeof(Line);
  size_t bytes = pass_.tile_registers * register_bytes;
  for (const Step& step : schedule_.steps) bytes += step.kept * step.size;
  std::byte* const registers = ThreadScratch(bytes);
  std::byte* next = registers + pass_.tile_registers * register_bytes;
  for (Step& step : schedule_.steps) {
    step.scratch = step.kept > 0 ? std::exchange(next, next + step.kept * step.size)
                                 : registers + step.instruction->tile_register * register_bytes;
  }
}

void TileRunner::Run(int64_t first, int64_t count, bool in_one_row) {
  const int64_t columns = planned_.shape.back();
  const int64_t end = first + count;
  if (schedule_.row_loop < 0 || count < 3 * columns) return RunTiles(first, count, in_one_row);
  int64_t row = CeilDivide(first, columns);
  if (first < row * columns) RunTiles(first, row * columns - first, true);
  // The loop reaches into the next row, so the last is left to the tiles.
  const int64_t last = end / columns - 1;
  for (const int64_t most = schedule_.register_elements / kTileLanes; row < last; row += most) {
    RunRowLoop(row, std::min(most, last - row));
  }
  RunTiles(last * columns, end - last * columns, false);
}

// A tile for each row would take longer to set up than to compute.
void TileRunner::RunRowLoop(int64_t row, int64_t rows) {
  const Step& step = schedule_.steps[schedule_.row_loop];
  const int64_t columns = planned_.shape.back();
  std::array<Operand, ops::kMaxOperands + 1> operands;
  std::array<size_t, ops::kMaxOperands + 1> advances = {};
  operands[step.operands.size()].dtype = step.instruction->dtype;
  for (size_t i = 0; i < step.operands.size(); ++i) {
    const Step& source = schedule_.steps[step.operands[i]];
    operands[i] = {source.scratch, !source.variation.along_rows, source.instruction->dtype};
    if (source.kept > 0) continue;
    const Loader& loader = loaders_[source.instruction->index];
    advances[i] = (loader.IsColumn() ? kTileLanes : columns) * source.size;
    if (loader.IsColumn()) {
      loader.Spread(row, rows, source.scratch);
    } else {
      operands[i].data = loader.dense() + row * advances[i];
    }
  }
  std::byte* out = slots_[planned_.store_slots[0]].data() + row * columns * step.size;
  for (; rows > 0; --rows, out += columns * step.size) {
    step.loop(operands.data(), out, columns);
    for (size_t i = 0; i < operands.size(); ++i) operands[i].data += advances[i];
  }
}

void TileRunner::RunTiles(int64_t first, int64_t count, bool in_one_row) {
  if (count < kTileLanes) return RunTile({first, count, kTileLanes, in_one_row});
  const int64_t end = first + count;
  while (end - first >= kTileLanes) {
    const int64_t length =
        std::min(schedule_.tile_elements, (end - first) / kTileLanes * kTileLanes);
    RunTile({first, length, length, in_one_row});
    first += length;
  }
  // The tail overlaps what is done already, and writes the same values there.
  if (first < end) RunTile({end - kTileLanes, kTileLanes, kTileLanes, in_one_row});
}

void TileRunner::RunTile(const Tile& tile) {
  const int64_t next = tile.first + tile.count;
  prefetcher_.Aim(next, std::min(next + tile.count, planned_.elements));
  for (Step& step : schedule_.steps) {
    if (fault_ != nullptr) return;
    if (step.RunsForEachTile()) {
      if (step.loop != nullptr) prefetcher_.Advance();
      Execute(step, tile);
    } else if (step.kept > 0 && step.variation.along_rows) {
      step.value = {step.scratch + tile.first % planned_.shape.back() * step.size};
    }
  }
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
  const bool direct = step.store >= 0 && step.kept == 0 && tile.IsWhole();
  return direct ? StoreAddress(step.store, step.size, tile) : step.scratch;
}

Operand TileRunner::Uniform(const Step& step, const std::byte* element) {
  const int64_t present = element == step.scratch ? 1 : 0;
  step.copy(element, Block::Row(kTileLanes - present, 0), step.scratch + present * step.size);
  return {step.scratch, true};
}

Operand TileRunner::Compute(const Step& step, const Tile& tile) {
  const expr::Instruction& instruction = *step.instruction;
  std::array<Operand, ops::kMaxOperands + 1> operands;
  operands[step.operands.size()].dtype = instruction.dtype;
  bool uniform = true;
  for (size_t i = 0; i < step.operands.size(); ++i) {
    const Step& source = schedule_.steps[step.operands[i]];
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
  const Loader& loader = loaders_[step.instruction->index];
  if (loader.IsUniformOver(tile)) return Uniform(step, loader.Element(tile.first, step.scratch));
  if (const std::byte* elements = loader.InPlace(tile)) return {elements};
  std::byte* out = Destination(step, tile);
  loader.Copy(tile.first, tile.count, out);
  // Padding repeats a real element, so that it raises no fault of its own.
  if (!tile.IsWhole())
    step.copy(out, Block::Row(tile.padded - tile.count, 0), out + tile.count * step.size);
  return {out};
}

void TileRunner::Store(const Step& step, const Tile& tile) const {
  const expr::Store& store = pass_.stores[step.instruction->index];
  const Operand& value = schedule_.steps[step.instruction->operands[0]].value;
  std::byte* out = StoreAddress(step.instruction->index, step.size, tile);
  if (value.data == out) return;
  const int64_t stride = value.uniform ? 0 : 1;
  if (store.step == 1) return step.copy(value.data, Block::Row(tile.count, stride), out);
  CopyStrided(step.size, value.data, stride, tile.count, out, store.step);
}

}  // namespace lanewise::cpu
