#include "kernels/cuda/sweep.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

#include "absl/status/status_macros.h"
#include "kernels/cuda/check.h"
#include "kernels/cuda/device/table.cuh"

namespace lanewise::cuda {
namespace {

// One segment has far fewer, since it has at most kMaxElements.
constexpr int64_t kEnoughBlocks = std::numeric_limits<int32_t>::max() / 4;

uint64_t AddressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

device::Divisor DivisorOf(uint64_t value) {
  if (value > std::numeric_limits<int32_t>::max()) return {value};
  const auto shift = static_cast<uint32_t>(std::bit_width(value - 1));
  return {value, static_cast<uint32_t>((((uint64_t{1} << shift) - value) << 32) / value + 1),
          shift};
}

// Gives the segment's count of blocks.
int64_t WriteReduction(const expr::PassPlan& planned, int vector, uint64_t* words) {
  static_assert(device::kReductionGroup == expr::kReductionGroup);
  const auto group = static_cast<uint64_t>(std::max<int64_t>(planned.group(), vector));
  device::ReductionGeometry geometry;
  geometry.rows = planned.reduced_rows();
  geometry.columns = planned.reduced_columns;
  geometry.groups_in_row = planned.groups_in_row();
  geometry.log_group = std::countr_zero(group);
  std::memcpy(&geometry.identity, planned.pass->stores[0].identity.data(),
              sizeof(geometry.identity));
  std::memcpy(words, &geometry, sizeof(geometry));
  return CeilDivide(geometry.rows * geometry.groups_in_row, expr::kReductionGroup / group);
}

}  // namespace

Sweep::Sweep(const Kernel& kernel) : kernel_(kernel), table_(kernel.layout.TableWords()) {}

absl::Status Sweep::Add(const expr::PassPlan& planned, absl::Span<const Buffer> slots,
                        int32_t* fault) {
  const SegmentLayout& layout = kernel_.layout;
  if (segments_ == layout.capacity || blocks_ > kEnoughBlocks) {
    ABSL_RETURN_IF_ERROR(Launch());
  }
  uint64_t* words = &table_[device::kHeaderWords + segments_++ * layout.words];
  words[device::kFirstBlockWord] = blocks_;
  words[device::kElementsWord] = planned.elements;
  if (layout.fault >= 0) words[layout.fault] = AddressOf(fault);
  blocks_ += WriteGeometry(planned, words);
  WriteOperands(planned, slots, words);
  return absl::OkStatus();
}

int64_t Sweep::WriteGeometry(const expr::PassPlan& planned, uint64_t* words) const {
  const KernelShape& shape = kernel_.shape;
  for (int i = 1; i < shape.rank; ++i) {
    const device::Divisor size = DivisorOf(planned.shape[i]);
    std::memcpy(words + kernel_.layout.sizes + (i - 1) * device::Divisor::kWords, &size,
                sizeof(size));
  }
  if (planned.reduced_columns > 0) {
    return WriteReduction(planned, shape.vector, words + kernel_.layout.blocks);
  }
  const int64_t block_elements = device::kBlockThreads * shape.vector * shape.groups;
  if (!shape.transposed) return CeilDivide(planned.elements, block_elements);
  const int64_t pitch = planned.PitchOf(*planned.TransposedDimension());
  const int64_t rows = planned.elements / pitch;
  words[kernel_.layout.blocks] = pitch;
  words[kernel_.layout.blocks + 1] = rows;
  return CeilDivide(rows, device::kBlockRows) *
         CeilDivide(pitch, block_elements / device::kBlockRows);
}

void Sweep::WriteOperands(const expr::PassPlan& planned, absl::Span<const Buffer> slots,
                          uint64_t* words) const {
  const expr::Pass& pass = *planned.pass;
  const SegmentLayout& layout = kernel_.layout;
  for (size_t i = 0; i < pass.loads.size(); ++i) {
    const expr::Load& load = pass.loads[i];
    const Layout& view = planned.layouts[i];
    words[layout.loads[i]] = load.is_index ? view.offset
                                           : AddressOf(slots[planned.load_slots[i]].data()) +
                                                 view.offset * SizeOf(load.dtype);
    if (kernel_.shape.access[i] == Access::kStrided) {
      std::ranges::copy(view.strides, words + layout.loads[i] + 1);
    }
  }
  for (size_t i = 0; i < pass.tables.size(); ++i) {
    words[layout.tables + 2 * i] = AddressOf(slots[pass.tables[i]].data());
    words[layout.tables + 2 * i + 1] = planned.table_elements[i];
  }
  for (const expr::Instruction& instruction : pass.code) {
    const int index = instruction.index;
    const size_t size = SizeOf(instruction.dtype);
    if (instruction.kind == expr::Instruction::Kind::kConstant) {
      std::memcpy(words + layout.constants[index], pass.constants[index].data(), size);
    } else if (instruction.kind == expr::Instruction::Kind::kStore) {
      const expr::Store& store = pass.stores[index];
      words[layout.stores + index] =
          AddressOf(slots[planned.store_slots[index]].data()) + store.offset * size;
    }
  }
}

absl::Status Sweep::Launch() {
  table_[device::kSegmentCountWord] = std::exchange(segments_, 0);
  void* argument = table_.data();
  const dim3 grid(std::exchange(blocks_, 0));
  return Check(cudaLaunchKernel(kernel_.function.handle, grid, dim3(device::kBlockThreads),
                                &argument, 0, cudaStreamPerThread));
}

}  // namespace lanewise::cuda
