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

// Fills `out` up to `count` elements with its first one, which raises no fault of its own.
void Pad(const Step& step, int64_t present, int64_t count, std::byte* out) {
  if (present < count) step.copy(out, Block::Row(count - present, 0), out + present * step.size);
}

}  // namespace

TileRunner::TileRunner(const Target& target, const expr::PassPlan& planned,
                       absl::Span<const Buffer> slots, int64_t elements, bool in_blocks)
    : streamer_(target.streamer()),
      planned_(planned),
      pass_(*planned.pass),
      slots_(slots),
      columns_(planned.shape.back()),
      loaders_(LoadersOf(target, planned, slots)),
      schedule_(MakeSchedule(target, planned, loaders_, elements, in_blocks)) {
  AssignScratch();
  for (Step& step : schedule_.steps) {
    Connect(step);
    if (step.pace == Pace::kOnce) ComputeOnce(step);
    if (step.pace == Pace::kTile || (step.is_read_by_tiles && !step.variation.IsInvariant())) {
      tile_steps_.push_back(&step);
    }
  }
  if (schedule_.prefetches) fetches_ = PlanFetches(tile_steps_, loaders_, schedule_.tile_elements);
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
    step.tile_register = registers + step.instruction->tile_register * register_bytes;
    step.scratch = std::exchange(next, next + step.kept * step.size);
  }
}

void TileRunner::Connect(Step& step) {
  const expr::Instruction& instruction = *step.instruction;
  step.value.dtype = instruction.dtype;
  for (size_t i = 0; i < step.operands.size(); ++i) {
    step.inputs[i] = &schedule_.steps[step.operands[i]].value;
  }
  const int store = instruction.kind == Kind::kStore ? instruction.index : step.store;
  if (store < 0) return;
  step.output = slots_[planned_.store_slots[store]].data() + pass_.stores[store].offset * step.size;
}

void TileRunner::RedirectStore(std::byte* out, int64_t first) {
  Step& store = schedule_.steps.back();
  store.output = schedule_.steps[store.operands[0]].output = out;
  output_first_ = first;
}

void TileRunner::ComputeOnce(Step& step) {
  const expr::Instruction& instruction = *step.instruction;
  const bool is_uniform = step.variation.IsInvariant();
  const int64_t count = is_uniform ? 1 : CeilDivide(columns_, kTileLanes) * kTileLanes;
  if (instruction.kind == Kind::kConstant) {
    std::copy_n(pass_.constants[instruction.index].data(), step.size, step.scratch);
  } else if (instruction.kind == Kind::kLoad) {
    loaders_[instruction.index].Copy(0, count, step.scratch);
  } else {
    Compute(step, count, step.scratch);
  }
  if (is_uniform) Pad(step, 1, step.kept, step.scratch);
  for (int64_t done = columns_; !is_uniform && done < step.kept; done *= 2) {
    std::copy_n(step.scratch, std::min(done, step.kept - done) * step.size,
                step.scratch + done * step.size);
  }
  step.value = {step.scratch, is_uniform, instruction.dtype};
}

// Runs the columns' steps with a lane for each row. No tile is under way, so registers are free.
void TileRunner::ComputeColumns(int64_t row) {
  first_row_ = row;
  end_row_ = std::min(row + schedule_.column_rows, planned_.elements / columns_);
  const int64_t rows = end_row_ - row;
  for (Step& step : schedule_.steps) {
    if (step.pace != Pace::kColumn) continue;
    const expr::Instruction& instruction = *step.instruction;
    step.value = {step.tile_register, false, instruction.dtype};
    if (instruction.kind == Kind::kLoad) {
      loaders_[instruction.index].CopyColumn(row, rows, step.tile_register);
      Pad(step, rows, schedule_.column_rows, step.tile_register);
    } else {
      Compute(step, schedule_.column_rows, step.tile_register);
    }
    if (!step.is_read_by_tiles) continue;
    const Block spread = {rows, schedule_.SpreadOf(step), 1, 0};
    step.copy(step.tile_register, schedule_.by_rows ? spread : Block::Row(rows, 1), step.scratch);
  }
}

void TileRunner::Run(int64_t first, int64_t end) {
  Tile run = {first, end - first, 0, first / columns_, first % columns_};
  if (!schedule_.by_rows) RunTiles(run, false);
  for (; schedule_.by_rows && run.first < end; run.first += run.count, ++run.row, run.column = 0) {
    run.count = std::min(columns_ - run.column, end - run.first);
    const int64_t spare = end - (run.first + run.count + kTileLanes);
    RunTiles(run, schedule_.may_overreach && spare >= 0);
    if (!schedule_.repeats_rows || run.column != 0 || spare < columns_) continue;
    const int64_t rows = std::min(spare / columns_, end_row_ - run.row - 1);
    RepeatRow(rows);
    run.row += rows;
    run.count += rows * columns_;
  }
  if (schedule_.streams) streamer_.flush();
}

// A tile for each row would take longer to set up than to compute.
void TileRunner::RepeatRow(int64_t rows) {
  struct Move {
    Operand* value;
    int64_t bytes;
    Loop loop;
    const Operand* const* inputs;
  };
  absl::InlinedVector<Move, 8> moves;
  for (Step* step : tile_steps_) {
    if (step->pace == Pace::kOnce || step->instruction->kind == Kind::kStore) continue;
    const bool is_column = step->pace == Pace::kColumn;
    const bool in_tensor = step->store >= 0 || step->instruction->kind == Kind::kLoad;
    const int64_t elements = is_column ? schedule_.SpreadOf(*step) : in_tensor ? columns_ : 0;
    moves.push_back({&step->value, elements * static_cast<int64_t>(step->size),
                     is_column ? nullptr : step->loop, step->inputs.data()});
  }
  const absl::Span<const Move> each_row = moves;
  for (const int64_t count = columns_; rows > 0; --rows) {
    for (const auto& [value, bytes, loop, inputs] : each_row) {
      value->data += bytes;
      if (loop != nullptr) loop(inputs, const_cast<std::byte*>(value->data), count);
    }
  }
}

inline void TileRunner::RunTiles(const Tile& run, bool overreaches) {
  const int64_t whole = overreaches ? run.count : run.count / kTileLanes * kTileLanes;
  for (int64_t done = 0; done < run.count && fault_ == nullptr;) {
    int64_t count = std::min(schedule_.tile_elements, whole - done);
    if (count == 0) {
      // The tail overlaps what is done already, and writes the same values there.
      count = std::min(run.count, kTileLanes);
      done = run.count - count;
    }
    Tile tile = {run.first + done, count, whole == 0 ? kTileLanes : count, run.row,
                 run.column + done};
    if (tile.column >= columns_) {
      tile.row += tile.column / columns_;
      tile.column %= columns_;
    }
    RunTile(tile);
    done += count;
  }
}

inline void TileRunner::RunTile(const Tile& tile) {
  if (schedule_.column_rows > 0 &&
      (tile.row < first_row_ || tile.first + tile.count > end_row_ * columns_)) {
    ComputeColumns(tile.row);
  }
  auto fetch = fetches_.begin();
  for (Step* step : tile_steps_) {
    for (; fetch != fetches_.end() && fetch->before == step; ++fetch) fetch->Start(tile);
    if (step->pace == Pace::kColumn) {
      step->value = ColumnOf(*step, tile);
    } else if (step->pace == Pace::kOnce) {
      step->value.data = step->scratch + tile.column * step->size;
    } else if (step->instruction->kind == Kind::kLoad) {
      step->value.data = Load(*step, tile);
    } else if (step->instruction->kind == Kind::kStore) {
      Store(*step, tile);
    } else {
      step->value.data = Compute(*step, tile.padded, Destination(*step, tile));
    }
  }
}

inline std::byte* TileRunner::Destination(const Step& step, const Tile& tile) const {
  if (step.store < 0 || !tile.IsWhole()) return step.tile_register;
  return step.output + (tile.first - output_first_) * step.size;
}

inline const std::byte* TileRunner::Compute(const Step& step, int64_t count, std::byte* out) {
  bool faulty = false;
  if (step.loop != nullptr) {
    faulty = step.loop(step.inputs.data(), out, count);
  } else {
    const int table = step.instruction->index;
    const Operand& indices = *step.inputs[0];
    const Operand mask = step.operands.size() > 1 ? *step.inputs[1] : Operand();
    faulty = Take(step.size, {slots_[pass_.tables[table]].data(), planned_.table_elements[table]},
                  reinterpret_cast<const int64_t*>(indices.data), indices.uniform ? 0 : 1,
                  mask.data, mask.uniform ? 0 : 1, count, out);
  }
  if (faulty && fault_ == nullptr) fault_ = step.instruction;
  return out;
}

inline const std::byte* TileRunner::Load(const Step& step, const Tile& tile) const {
  const Loader& loader = loaders_[step.instruction->index];
  if (const std::byte* elements = tile.IsWhole() ? loader.InPlace(tile) : nullptr) return elements;
  std::byte* out = Destination(step, tile);
  loader.Copy(tile.first, tile.count, out);
  Pad(step, tile.count, tile.padded, out);
  return out;
}

inline Operand TileRunner::ColumnOf(const Step& step, const Tile& tile) const {
  const std::byte* kept =
      step.scratch + (tile.row - first_row_) * schedule_.SpreadOf(step) * step.size;
  if (schedule_.by_rows) return {kept, true, step.value.dtype};
  Gather(step.copy, step.size, kept, {end_row_ - tile.row, columns_}, {0, {1, 0}}, tile.column,
         tile.count, step.tile_register);
  Pad(step, tile.count, tile.padded, step.tile_register);
  return {step.tile_register, false, step.value.dtype};
}

inline void TileRunner::Store(const Step& step, const Tile& tile) const {
  const Operand& value = *step.inputs[0];
  const int pitch = pass_.stores[step.instruction->index].step;
  std::byte* out = step.output + (tile.first - output_first_) * pitch * step.size;
  if (value.data == out) return;
  const int64_t stride = value.uniform ? 0 : 1;
  if (pitch != 1) return CopyStrided(step.size, value.data, stride, tile.count, out, pitch);
  const size_t bytes = tile.count * step.size;
  if (schedule_.streams && !value.uniform &&
      (reinterpret_cast<uintptr_t>(out) | bytes) % kLineBytes == 0) {
    return streamer_.copy(value.data, bytes, out);
  }
  step.copy(value.data, Block::Row(tile.count, stride), out);
}

}  // namespace lanewise::cpu
