// Runs a batch of jobs on this thread's stream: one launch for each pass.
#pragma once

#include <memory>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "kernels/backend/backend.h"
#include "kernels/cuda/kernel_cache.h"
#include "kernels/cuda/lookup.h"
#include "kernels/cuda/memory.h"

namespace lanewise::cuda {

// What Job::code points to: a kernel for each of the plan's passes.
using JobCode = absl::InlinedVector<std::shared_ptr<const Kernel>, 1>;

// Waits for the GPU, and sets each job's status.
void Execute(int gpu, PinnedPool& pinned, DevicePool& device, Lookup& lookup,
             absl::Span<Job* const> jobs);

}  // namespace lanewise::cuda
