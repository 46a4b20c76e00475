#include "kernels/cpu/sweep.h"

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "kernels/cpu/move.h"
#include "kernels/cpu/tile_runner.h"

namespace lanewise::cpu {
namespace {

constexpr int64_t kBlockRows = 32;
constexpr int64_t kBlockColumns = 256;
// Not a power of two, so that a block's rows fall into different cache sets.
constexpr int64_t kBlockPitch = kBlockColumns + 16;
constexpr size_t kMostBlockedLoads = 8;

// Room for a group of values, as ReduceRows needs it.
std::byte* GroupScratch() {
  struct alignas(kMaxLanes) Group {
    std::array<std::byte, (expr::kReductionGroup + kMaxLanes) * sizeof(expr::Element)> bytes;
  };
  thread_local const auto kGroup = std::make_unique<Group>();
  return kGroup->bytes.data();
}

}  // namespace

Sweep::Sweep(const Target& target, const expr::PassPlan& planned, absl::Span<const Buffer> slots)
    : target_(target),
      planned_(planned),
      slots_(slots),
      units_(CeilDivide(planned.elements, kTileLanes)) {
  if (planned.reduced_columns > 0) {
    units_ = CeilDivide(planned.reduced_rows() * planned.groups_in_row(),
                        expr::kReductionGroup / planned.group());
  }
  const int64_t columns = planned.shape.back();
  if (columns >= kTileLanes) row_dimension_ = planned.TransposedDimension();
  if (!row_dimension_) return;
  const int64_t rows = planned.shape[*row_dimension_];
  row_blocks_ = CeilDivide(rows, kBlockRows);
  column_blocks_ = CeilDivide(columns, kBlockColumns);
  units_ = planned.elements / rows / columns * row_blocks_ * column_blocks_;
}

const expr::Instruction* Sweep::Run(int64_t begin, int64_t end) const {
  TileRunner runner(target_, planned_, slots_, planned_.elements / units_ * (end - begin),
                    row_dimension_.has_value());
  if (planned_.reduced_columns > 0) {
    RunGroups(runner, begin, end);
  } else if (row_dimension_) {
    for (int64_t unit = begin; unit < end; ++unit) RunBlock(runner, unit);
  } else {
    runner.Run(begin * kTileLanes, std::min(end * kTileLanes, planned_.elements));
  }
  return runner.fault();
}

// A unit is one group of a long row, or several short rows.
void Sweep::RunGroups(TileRunner& runner, int64_t begin, int64_t end) const {
  const expr::Store& store = planned_.pass->stores[0];
  const DType dtype = planned_.pass->code.back().dtype;
  const size_t size = SizeOf(dtype);
  const ReduceRows reduce = target_.Reducer(*store.combine, dtype);
  const bool only_loads = planned_.pass->code.size() == 2 && !planned_.layouts.empty();
  const std::byte* in_place = only_loads ? runner.loader(0).dense() : nullptr;
  std::byte* scratch = GroupScratch();
  const int64_t group = planned_.group();
  const int64_t results = expr::kReductionGroup / group;
  const int64_t all_rows = planned_.reduced_rows();
  // One bool that is not the identity decides its row. A fault in the rest must still be found.
  const bool may_stop = dtype == DType::kBool && planned_.groups_in_row() > 1 &&
                        std::ranges::none_of(planned_.pass->code, &expr::Instruction::can_fault);
  for (int64_t result = begin * results; result < end * results; result += results) {
    const int64_t row = result / planned_.groups_in_row();
    const int64_t column = result % planned_.groups_in_row() * group;
    const int64_t rows = std::min(results, all_rows - row);
    const int64_t columns = std::min(group, planned_.reduced_columns - column);
    const int64_t first = row * planned_.reduced_columns + column;
    if (in_place == nullptr) {
      runner.RedirectStore(scratch, first);
      runner.Run(first, first + rows * columns);
    }
    reduce(in_place == nullptr ? scratch : in_place + first * size, rows, columns,
           store.identity.data(), scratch);
    std::byte* out = slots_[planned_.store_slots[0]].data() + result * size;
    std::copy_n(scratch, rows * size, out);
    if (may_stop && (*out == std::byte{0}) != (store.identity[0] == std::byte{0})) {
      const int64_t spared = std::min(end, (row + 1) * planned_.groups_in_row()) - (result + 1);
      std::fill_n(out + 1, spared, *out);
      result += spared;
    }
  }
}

// Seen as [outer, rows, middle, columns], a block has one index of `outer` and one of `middle`.
void Sweep::RunBlock(TileRunner& runner, int64_t unit) const {
  const Shape& shape = planned_.shape;
  const int64_t rows = shape[*row_dimension_];
  const int64_t columns = shape.back();
  const int64_t row_pitch = planned_.PitchOf(*row_dimension_);
  const int64_t middles = row_pitch / columns;
  // Blocks of even width, so that none is narrower than kMaxLanes.
  const int64_t column_block = unit % column_blocks_;
  const int64_t column = column_block * columns / column_blocks_;
  const int64_t width = (column_block + 1) * columns / column_blocks_ - column;
  const int64_t middle = unit / column_blocks_ % middles;
  const int64_t row = unit / column_blocks_ / middles % row_blocks_ * kBlockRows;
  const int64_t outer = unit / column_blocks_ / middles / row_blocks_;
  const int64_t height = std::min(kBlockRows, rows - row);
  const int64_t corner = (outer * rows + row) * row_pitch + middle * columns + column;
  RunRows(runner, corner, height, width, row_pitch);
}

void Sweep::RunRows(TileRunner& runner, int64_t corner, int64_t height, int64_t width,
                    int64_t row_pitch) const {
  struct Staged {
    size_t load;
    const std::byte* elements;
    int64_t row_bytes;
  };
  absl::InlinedVector<Staged, kMostBlockedLoads> staged;
  thread_local std::array<std::vector<std::byte>, kMostBlockedLoads> stages;
  for (size_t i = 0; i < planned_.layouts.size() && staged.size() < kMostBlockedLoads; ++i) {
    const Layout& layout = planned_.layouts[i];
    const expr::Load& load = planned_.pass->loads[i];
    if (load.is_index || std::abs(layout.strides.back()) <= 1) continue;
    const auto size = static_cast<int64_t>(SizeOf(load.dtype));
    std::vector<std::byte>& stage = stages[staged.size()];
    stage.resize(std::max<size_t>(stage.size(), kBlockRows * kBlockPitch * size));
    GatherBlock(
        target_.Transposer(size), size,
        slots_[planned_.load_slots[i]].data() + layout.OffsetAt(planned_.shape, corner) * size,
        {height, width, layout.strides[*row_dimension_], layout.strides.back()}, stage.data(),
        kBlockPitch);
    staged.push_back({i, stage.data(), kBlockPitch * size});
  }
  for (int64_t i = 0; i < height; ++i) {
    const int64_t first = corner + i * row_pitch;
    for (const Staged& stage : staged) {
      runner.loader(stage.load).Redirect(stage.elements + i * stage.row_bytes, first);
    }
    runner.Run(first, first + width);
  }
}

}  // namespace lanewise::cpu
