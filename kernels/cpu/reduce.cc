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
  Group padded;
  Group evens;
  Group odds;
};

}  // namespace

Reducer::Reducer(const Target& target, const expr::Store& store, DType dtype)
    : identity_(store.identity),
      size_(SizeOf(dtype)),
      combine_(target.OpLoop(*store.combine, dtype)),
      runs_(target.Runs(size_)) {
  thread_local const auto scratch = std::make_unique<ReductionScratch>();
  values_ = scratch->values.data();
  padded_ = scratch->padded.data();
  evens_ = scratch->evens.data();
  odds_ = scratch->odds.data();
}

void Reducer::Reduce(int64_t rows, int64_t columns, int64_t group, std::byte* out) {
  std::byte* level = values_;
  if (rows == 1) {
    runs_.copy(identity_.data(), 0, group - columns, level + columns * size_);
  } else if (columns != group) {
    level = padded_;
    runs_.copy(identity_.data(), 0, rows * group, level);
    const int64_t longer = std::max(rows, columns);
    for (int64_t i = 0; i < std::min(rows, columns); ++i) {
      if (longer == columns) {
        runs_.copy(values_ + i * columns * size_, 1, columns, level + i * group * size_);
      } else {
        CopyStrided(size_, values_ + i * size_, columns, rows, level + i * size_, group);
      }
    }
  }
  for (int64_t pairs = rows * group / 2; pairs >= rows; pairs /= 2) {
    runs_.unzip(level, evens_, odds_, pairs);
    const std::array<Operand, 2> operands = {{{evens_}, {odds_}}};
    combine_(operands.data(), level, pairs);
  }
  std::copy_n(level, rows * size_, out);
}

}  // namespace lanewise::cpu
