// Fills a kernel's table with segments, and launches it on this thread's stream.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "kernels/cuda/kernel_cache.h"
#include "kernels/expr/plan.h"
#include "kernels/tensor/tensor.h"

namespace lanewise::cuda {

class Sweep {
 public:
  explicit Sweep(const Kernel& kernel);

  // Adds a request's segment, after launching the others if the table is full. The GPU must reach
  // `slots` and `fault`.
  absl::Status Add(const expr::PassPlan& planned, absl::Span<const Buffer> slots, int32_t* fault);

  // Queues the segments that have been added.
  absl::Status Launch();

 private:
  // Gives the segment's count of blocks.
  int64_t WriteGeometry(const expr::PassPlan& planned, uint64_t* words) const;
  void WriteOperands(const expr::PassPlan& planned, absl::Span<const Buffer> slots,
                     uint64_t* words) const;

  const Kernel& kernel_;
  std::vector<uint64_t> table_;
  int segments_ = 0;
  int64_t blocks_ = 0;
};

}  // namespace lanewise::cuda
