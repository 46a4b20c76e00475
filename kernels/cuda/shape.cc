#include "kernels/cuda/shape.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"

namespace lanewise::cuda {
namespace {

using Kind = expr::Instruction::Kind;

constexpr int kWidestAccess = 16;
// Leaves room below 2^31 for the threads past the end.
constexpr int64_t kNarrowIndexLimit = int64_t{1} << 30;
constexpr int kMaxTableWords = 32'760 / 8;

// How far from its first element a load reaches.
int64_t Reach(const Layout& layout, const Shape& shape) {
  int64_t reach = 0;
  for (size_t i = 0; i < shape.size(); ++i) reach += std::abs(layout.strides[i]) * (shape[i] - 1);
  return reach;
}

// A thread's code is unrolled, so long formulas and many operands get fewer elements: that keeps
// compiles short and registers few.
int ElementsPerThread(const expr::Pass& pass) {
  constexpr size_t kUnrolledCost = 1600;
  constexpr size_t kUnrolledOperands = 96;
  // A cost leaves out rare paths. Those of long formulas, and of all but short ones with an order,
  // are longer than the rest.
  constexpr int kLongFormula = 120;
  constexpr size_t kUnrolledWithOrder = 8;
  const auto has_order = [](const expr::Instruction& instruction) {
    return instruction.op != nullptr &&
           std::ranges::contains(instruction.op->operands, ops::Role::kOrder);
  };
  const auto is_bulky = [&](const expr::Instruction& instruction) {
    const ops::Op* op = instruction.op;
    return op != nullptr && !op->IsShort() && (op->cost >= kLongFormula || has_order(instruction));
  };
  const size_t length =
      std::ranges::any_of(pass.code, is_bulky) ? 4 * (pass.cost + kLongFormula / 2) : pass.cost;
  const size_t operands = pass.loads.size() + pass.stores.size();
  size_t most = std::min(kUnrolledCost / length, kUnrolledOperands / operands);
  if (std::ranges::any_of(pass.code, has_order)) most = std::min(most, kUnrolledWithOrder);
  return static_cast<int>(std::bit_floor(std::max<size_t>(most, 1)));
}

// For groups of `vector` that lie in one row.
Spacing SpacingInRow(const Layout& layout, int vector) {
  if (layout.strides.back() == 0) return Spacing::kSame;
  const auto is_aligned = [&](int64_t offset) { return offset % vector == 0; };
  const bool adjacent = layout.strides.back() == 1 && is_aligned(layout.offset) &&
                        std::all_of(layout.strides.begin(), layout.strides.end() - 1, is_aligned);
  return adjacent ? Spacing::kAdjacent : Spacing::kEven;
}

// Memory that is read and written at once is about 1% quicker with no more loads in flight than
// keep it busy. Only short passes can spare the others.
void LimitLoadsInFlight(const expr::Pass& pass, KernelShape& shape) {
  int64_t streams = 0;
  int64_t read = 0;
  int64_t written = 0;
  for (const expr::Instruction& instruction : pass.code) {
    const auto size = static_cast<int64_t>(SizeOf(instruction.dtype));
    if (instruction.kind == Kind::kStore) written += size;
    if (instruction.kind == Kind::kLoad && shape.access[instruction.index] == Access::kDense) {
      ++streams;
      read += size;
    }
  }
  const auto is_within = [&](int cost_a_byte) {
    return pass.cost <= cost_a_byte * (read + written);
  };
  const int64_t in_flight = shape.vector * read;
  // With one group, a lone load hides less work, and cannot feed a pass that mostly reads.
  const bool has_enough =
      in_flight >= 2 * kWidestAccess
          ? is_within(9)
          : streams == 1 && in_flight == kWidestAccess && written == read && is_within(5);
  if (!has_enough) return;
  shape.groups = 1;
  shape.small_cache = streams <= 2 && read == streams * written && is_within(5);
}

}  // namespace

KernelShape::KernelShape(const expr::PassPlan& planned, Memory memory)
    : wide(planned.elements > kNarrowIndexLimit) {
  const bool resident = memory != Memory::kHost;
  const expr::Pass& pass = *planned.pass;
  size_t widest = 1;
  for (const expr::Instruction& instruction : pass.code) {
    if (instruction.kind == Kind::kStore && planned.reduced_columns == 0) {
      widest = std::max(widest, SizeOf(instruction.dtype));
    }
  }
  for (size_t i = 0; i < pass.loads.size(); ++i) {
    const Layout& layout = planned.layouts[i];
    access.push_back(pass.loads[i].is_index ? Access::kStrided : layout.AccessOver(planned.shape));
    if (access[i] == Access::kDense) widest = std::max(widest, SizeOf(pass.loads[i].dtype));
    if (access[i] != Access::kStrided) continue;
    rank = static_cast<int>(planned.shape.size());
    wide = wide || Reach(layout, planned.shape) > kNarrowIndexLimit;
  }
  const int elements = ElementsPerThread(pass);
  vector = std::min(kWidestAccess / static_cast<int>(widest), elements);
  // Device memory gains from more loads in flight; the link to the host does not.
  groups = std::min(elements / vector, resident ? 2 : 1);
  if (planned.reduced_columns > 0) {
    // Neighbours are cheaper to join within a thread than between threads.
    constexpr int kMostReduced = device::kReductionGroup / device::kBlockThreads;
    if (resident) vector = std::min({4 * vector, elements, kMostReduced});
    groups = 1;
    // Every row must start on a whole vector.
    while (planned.reduced_rows() > 1 && planned.reduced_columns % vector != 0) vector /= 2;
  }
  if (memory == Memory::kDevice && rank == 0 && pass.tables.empty() &&
      planned.reduced_columns == 0) {
    LimitLoadsInFlight(pass, *this);
  }
  if (const std::optional<size_t> dimension = planned.TransposedDimension()) {
    const int64_t pitch = planned.PitchOf(*dimension);
    transposed = pitch % vector == 0 && pitch >= 4 * vector &&
                 planned.elements / pitch >= device::kBlockRows;
  }
  // Behind the link to the host there is time to spare, so one kernel serves all lengths of row.
  const bool in_rows = resident && planned.shape.back() % vector == 0;
  for (size_t i = 0; i < pass.loads.size(); ++i) {
    const bool is_regular = in_rows && access[i] == Access::kStrided && !pass.loads[i].is_index;
    spacing.push_back(is_regular ? SpacingInRow(planned.layouts[i], vector) : Spacing::kUneven);
  }
}

std::string KernelShape::Key() const {
  std::string key = absl::StrCat(rank, wide ? "w" : "n", vector, transposed ? "t" : "f", groups,
                                 small_cache ? "s" : "l");
  for (const Access load : access) key += static_cast<char>('a' + static_cast<int>(load));
  for (const Spacing load : spacing) key += static_cast<char>('A' + static_cast<int>(load));
  return key;
}

SegmentLayout::SegmentLayout(const expr::Pass& pass, const KernelShape& shape)
    : words(device::kSegmentHeaderWords) {
  const auto reserve = [&](size_t count) {
    return std::exchange(words, words + static_cast<int>(count));
  };
  if (std::ranges::any_of(pass.code, &expr::Instruction::can_fault)) fault = reserve(1);
  stores = reserve(pass.stores.size());
  tables = reserve(2 * pass.tables.size());
  const bool reduces = pass.stores[0].combine != nullptr;
  blocks = reserve(reduces ? device::ReductionGeometry::kWords : shape.transposed ? 2 : 0);
  sizes = reserve(std::max(shape.rank - 1, 0) * device::Divisor::kWords);
  for (const Access access : shape.access) {
    loads.push_back(reserve(1 + (access == Access::kStrided ? shape.rank : 0)));
  }
  for (const expr::Instruction& instruction : pass.code) {
    if (instruction.kind == Kind::kConstant) {
      constants.push_back(reserve((SizeOf(instruction.dtype) + 7) / 8));
    }
  }
  capacity = std::min(kMaxSegments, (kMaxTableWords - device::kHeaderWords) / words);
}

int SegmentLayout::TableWords() const { return device::kHeaderWords + capacity * words; }

}  // namespace lanewise::cuda
