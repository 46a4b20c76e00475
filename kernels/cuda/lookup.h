// Runs a long pass over one large tensor of 16-bit elements through a table. The pass's own kernel
// computes all 65,536 results, so the bits are the same, and looking up is as fast as memory.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "kernels/cuda/kernel_cache.h"
#include "kernels/cuda/memory.h"
#include "kernels/expr/plan.h"

namespace lanewise::cuda {

// Thread-safe.
class Lookup {
 public:
  // For the current GPU. Where shared memory cannot hold a table, it suits no pass.
  static absl::StatusOr<Lookup> Make(const cudaDeviceProp& properties);

  bool Suits(const Kernel& kernel, const expr::PassPlan& planned,
             absl::Span<const Buffer> slots) const;

  // Queues the pass on this thread's stream. `scratch` is device memory of kScratchBytes.
  absl::Status Enqueue(const Kernel& kernel, const expr::PassPlan& planned,
                       absl::Span<const Buffer> slots, const Buffer& scratch) const;

  static constexpr size_t kTableBytes = 2 << 16;
  static constexpr size_t kScratchBytes = kTableBytes + sizeof(uint32_t);

 private:
  int blocks_ = 0;
  Function function_;
  Buffer patterns_;  // Every 16-bit number, in order.
};

}  // namespace lanewise::cuda
