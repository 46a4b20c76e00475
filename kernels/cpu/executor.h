// Runs the passes of one job: at once, or in slices across a pool.
#pragma once

#include "absl/time/time.h"
#include "kernels/backend/backend.h"
#include "kernels/base/thread_pool.h"
#include "kernels/cpu/target.h"

namespace lanewise::cpu {

// The longest that a thread works before other work gets its turn.
inline constexpr absl::Duration kSliceTime = absl::Microseconds(200);

// On this thread. Sets the job's status.
void Execute(const Target& target, Job& job);

// Sets the job's status, then calls `finished` on one of the pool's threads or this one.
void ExecuteInSlices(const Target& target, ThreadPool& pool, Job& job, Backend::Finished finished);

}  // namespace lanewise::cpu
