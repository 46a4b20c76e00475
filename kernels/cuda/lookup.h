// Runs a long pass over one large tensor of 16-bit elements through a table. The pass's own kernel
// computes all 65,536 results, so the bits are the same, and looking up is as fast as memory.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "kernels/cuda/kernel_cache.h"
#include "kernels/cuda/memory.h"
#include "kernels/expr/plan.h"

namespace lanewise::cuda {

// For one stream at a time. It keeps its last table, for passes that compute the same function.
class Lookup {
 public:
  // For the current GPU. Where shared memory cannot hold a table, they suit no pass.
  static absl::StatusOr<std::vector<Lookup>> Make(const cudaDeviceProp& properties, int count);

  bool Suits(const Kernel& kernel, const expr::PassPlan& planned,
             absl::Span<const Buffer> slots) const;

  // Queues the pass on this thread's stream.
  absl::Status Enqueue(const Kernel& kernel, const expr::PassPlan& planned,
                       absl::Span<const Buffer> slots);

 private:
  absl::Status FillTable(const Kernel& kernel, const expr::PassPlan& planned,
                         absl::Span<const Buffer> slots);

  int blocks_ = 0;
  Function function_;
  Buffer patterns_;  // Every 16-bit number, in the table's order.
  Buffer table_;
  uint32_t counter_ = 0;   // Which of the two behind the table the next launch takes.
  std::string tabulated_;  // What the table holds; empty if that is not known.
};

}  // namespace lanewise::cuda
