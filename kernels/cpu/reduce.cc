#include "kernels/cpu/reduce.h"

#include <algorithm>
#include <array>
#include <memory>

#include "kernels/cpu/move.h"

namespace lanewise::cpu {
namespace {

// Loops run over the end of a short level, into values that nobody uses.
struct alignas(kMaxLanes) ReductionScratch {
  using Group = std::array<std::byte, (expr::kReductionGroup + kMaxLanes) * sizeof(expr::Element)>;

  Group values;
  Group level;
};

}  // namespace

Reducer::Reducer(const Target& target, const expr::Store& store, DType dtype)
    : identity_(store.identity),
      size_(SizeOf(dtype)),
      of_neighbours_(target.NeighboursLoop(*store.combine, dtype)),
      combine_(target.OpLoop(*store.combine, dtype)),
      copy_(target.Copier(size_)) {
  thread_local const auto kScratch = std::make_unique<ReductionScratch>();
  scratch_ = kScratch->values.data();
  level_ = kScratch->level.data();
}

void Reducer::Reduce(const std::byte* values, int64_t rows, int64_t columns, int64_t group,
                     std::byte* out) {
  // A tensor is read in place only by loops that end where it does.
  if (columns != group || rows * group % (2 * kMaxLanes) != 0 || of_neighbours_ == nullptr) {
    Pad(values, rows, columns, group);
    values = level_;
  }
  for (int64_t pairs = rows * group / 2; pairs >= rows; pairs /= 2) {
    JoinPairs(values, pairs);
    values = level_;
  }
  std::copy_n(level_, rows * size_, out);
}

void Reducer::Pad(const std::byte* values, int64_t rows, int64_t columns, int64_t group) {
  constexpr int64_t kWorthACall = 16;
  if (columns != group) copy_(identity_.data(), 0, rows * group, level_);
  if (columns >= kWorthACall) {
    for (int64_t i = 0; i < rows; ++i) {
      copy_(values + i * columns * size_, 1, columns, level_ + i * group * size_);
    }
    return;
  }
  for (int64_t i = 0; i < columns; ++i) {
    CopyStrided(size_, values + i * size_, columns, rows, level_ + i * size_, group);
  }
}

void Reducer::JoinPairs(const std::byte* values, int64_t pairs) {
  if (of_neighbours_ != nullptr) {
    const Operand operand{values};
    of_neighbours_(&operand, level_, pairs);
    return;
  }
  std::byte* seconds = scratch_ + expr::kReductionGroup / 2 * size_;
  copy_(values, 2, pairs, scratch_);
  copy_(values + size_, 2, pairs, seconds);
  const std::array<Operand, 2> operands = {{{scratch_}, {seconds}}};
  combine_(operands.data(), level_, pairs);
}

}  // namespace lanewise::cpu
