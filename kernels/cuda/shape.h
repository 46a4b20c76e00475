// The shape of a kernel: all that its source depends on besides the pass's code, and where a
// segment of its table keeps what.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "kernels/cuda/device/table.cuh"
#include "kernels/expr/plan.h"

namespace lanewise::cuda {

// The most requests in one launch.
inline constexpr int kMaxSegments = 128;

using device::Spacing;

// What a kernel reads and writes.
enum class Memory : uint8_t {
  kHost,
  kDevice,
  kFastDevice,  // It takes all the loads that a multiprocessor can have in flight to keep it busy.
};

struct KernelShape {
  KernelShape(const expr::PassPlan& planned, Memory memory);

  // With the pass's structure, the key of the kernel.
  std::string Key() const;

  // By load. A load of indices counts as strided.
  absl::InlinedVector<Access, 4> access;
  absl::InlinedVector<Spacing, 4> spacing;  // Of those that are strided.
  // 0 unless a load is strided.
  int rank = 0;
  // Whether indices need 64 bits.
  bool wide = false;
  bool transposed = false;
  // A thread computes `groups` groups of `vector` neighbours.
  int vector = 1;
  int groups = 1;
  // Whether to run with the least L1 cache, which caps the loads in flight.
  bool small_cache = false;
};

// Positions in a segment's words.
struct SegmentLayout {
  SegmentLayout(const expr::Pass& pass, const KernelShape& shape);

  // The address of an int32, which a fault sets to its instruction's position plus one; or -1.
  int fault = -1;
  int stores = 0;  // An address each.
  int tables = 0;  // An address and a count each.
  int blocks = 0;  // A ReductionGeometry; or, if transposed, the pitch and the count of the rows.
  int sizes = 0;   // A Divisor for each dimension but the first.
  // By load: its first element's address, then its strides if it is strided.
  absl::InlinedVector<int, 4> loads;
  absl::InlinedVector<int, 4> constants;
  int words = 0;
  // The segments that the kernel's table holds; 0 if even one is more than a kernel may be passed.
  int capacity = 0;

  int TableWords() const;
};

}  // namespace lanewise::cuda
