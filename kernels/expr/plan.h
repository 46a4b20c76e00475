// A program with shapes: how large its tensors are, and where each pass finds its elements.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "kernels/expr/program.h"
#include "kernels/tensor/layout.h"

namespace lanewise::expr {

struct PassPlan {
  // If a load jumps along the last dimension but has neighbours along another, that one. Back ends
  // then work in blocks that span both.
  std::optional<size_t> TransposedDimension() const;

  // The elements from one index of a dimension to the next.
  int64_t PitchOf(size_t dimension) const {
    return ElementCount(absl::MakeSpan(shape).subspan(dimension + 1));
  }

  int64_t reduced_rows() const { return elements / reduced_columns; }
  int64_t groups_in_row() const { return CeilDivide(reduced_columns, kReductionGroup); }
  // The size of a row's groups: a power of two, and at least 2.
  int64_t group() const {
    return std::clamp<int64_t>(std::bit_ceil(static_cast<uint64_t>(reduced_columns)), 2,
                               kReductionGroup);
  }

  const Pass* pass = nullptr;
  int64_t elements = 0;  // Not 0.
  // With dimensions coalesced; the rank is at least 1.
  Shape shape;
  // One for each of the pass's loads.
  absl::InlinedVector<Layout, 2> layouts;
  Slots load_slots;
  // One for each of the pass's stores.
  Slots store_slots;
  // In a reduction the elements are rows of this many, each of which gives groups_in_row() results.
  // Otherwise 0.
  int64_t reduced_columns = 0;
  // One for each of the pass's tables.
  absl::InlinedVector<int64_t, 1> table_elements;
};

struct Plan {
  absl::Span<const TensorSpec> inputs() const {
    return absl::MakeSpan(slots).first(program->input_count);
  }
  absl::Span<const TensorSpec> outputs() const {
    return absl::MakeSpan(slots).subspan(program->input_count, program->output_count);
  }
  absl::Span<const TensorSpec> temporaries() const {
    return absl::MakeSpan(slots).subspan(program->input_count + program->output_count);
  }

  // Equal for plans that differ in no more than constants and sizes: those make a good batch.
  size_t BatchKey() const;

  // The error for a fault in an instruction of one of the passes.
  absl::Status Fault(const Instruction& instruction) const;

  std::shared_ptr<const Program> program;
  absl::InlinedVector<TensorSpec, 3> slots;
  absl::InlinedVector<PassPlan, 1> passes;
};

// `shapes` are those of the program's inputs, and have passed CheckedElementCount. Fails if they do
// not broadcast, or make too much work.
absl::StatusOr<Plan> MakePlan(std::shared_ptr<const Program> program,
                              absl::Span<const Shape> shapes);

size_t TotalBytes(absl::Span<const TensorSpec> specs);

}  // namespace lanewise::expr
