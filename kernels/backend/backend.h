// What the CPU pool and each GPU offer: they allocate, copy and launch.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "kernels/base/lru_cache.h"
#include "kernels/expr/plan.h"
#include "kernels/tensor/tensor.h"

namespace lanewise {

// One evaluation. While a back end has it, its owner keeps it alive and leaves it alone.
struct Job {
  bool IsCancelled() const { return cancelled != nullptr && *cancelled; }
  // Whether any of its tensors is in a GPU's memory.
  bool IsResident() const { return std::ranges::any_of(buffers, &Buffer::IsOnGpu); }

  expr::Plan plan;
  // For the plan's inputs, then its outputs: in host memory, or resident on the back end.
  absl::InlinedVector<Buffer, 3> buffers;
  // What Backend::Prepare made for it.
  std::shared_ptr<const void> code;
  // A flag, if any, that makes long work stop early with CANCELLED.
  const std::atomic<bool>* cancelled = nullptr;
  // Set by the launch. After a failure the outputs hold anything.
  absl::Status status;
};

// The numbers are those of the wire contract.
enum class DeviceKind : uint8_t { kCpu = 1, kCuda = 2 };

struct DeviceInfo {
  DeviceKind kind = DeviceKind::kCpu;
  std::string name;
  // How many launches run side by side.
  int workers = 1;
  uint64_t memory_bytes = 0;
  // The most work that counts as a short job, which never waits for a long one.
  absl::Duration longest_short;
  // The most that counts as long. Longer jobs are huge, and no other waits for them either.
  absl::Duration longest_long = absl::InfiniteDuration();
  // How many launches of each kind it can use at once; as many are huge as long.
  int short_launches = 1;
  int long_launches = 1;
  // Whether a short launch runs on the thread that starts it.
  bool borrows_caller = false;
};

// What a GPU's back end holds now.
struct Usage {
  size_t resident_bytes = 0;
  size_t resident_limit = 0;
  // These two are shared with other GPUs.
  size_t pinned_bytes = 0;
  CacheCounts kernels;
};

struct Estimate {
  // How long the job keeps one worker busy, transfers included.
  absl::Duration work;
  // From launch to finish on an idle back end.
  absl::Duration latency;
};

// Thread-safe. It must outlive its launches and its Prepare calls; buffers may outlive it.
class Backend {
 public:
  using Prepared = absl::AnyInvocable<void(absl::Status) &&>;
  using Finished = absl::AnyInvocable<void() &&>;

  virtual ~Backend() = default;

  virtual const DeviceInfo& info() const = 0;
  virtual Usage usage() const { return {}; }

  // Asks the device whether it works. One that has failed this stays failed.
  virtual absl::Status Probe() { return absl::OkStatus(); }

  // Host memory that launches reach without another copy. UNAVAILABLE if there is none left.
  virtual absl::StatusOr<Buffer> AllocateHost(size_t bytes) = 0;
  // Memory where this back end computes fastest, for tensors that are used again.
  virtual absl::StatusOr<Buffer> AllocateResident(size_t bytes) = 0;
  // Between host and resident memory, either way. Blocks.
  virtual absl::Status Copy(const std::byte* from, std::byte* to, size_t bytes) = 0;

  // For a plan whose inputs and outputs are in host memory.
  virtual Estimate EstimateFor(const expr::Plan& plan) const = 0;

  // Whether the job can be launched now. If not, its code starts to compile in the background.
  virtual bool TryPrepare(Job& job) = 0;
  // Calls `prepared`, here or on another thread, once the job can be launched or never can.
  virtual void Prepare(Job& job, Prepared prepared) = 0;

  // Runs prepared jobs, sets each one's status, then calls `finished`, here or on another thread.
  // Jobs with equal batch keys run as one launch. One job's failure leaves the others alone.
  virtual void Launch(std::vector<Job*> jobs, Finished finished) = 0;
};

}  // namespace lanewise
