#include "server/devices.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/status/status_macros.h"
#include "kernels/cpu/backend.h"
#include "kernels/tensor/text.h"

namespace lanewise::server {

absl::StatusOr<std::unique_ptr<Placement>> OpenDevices(const Options& options, const Limits& limits,
                                                       OpenGpus open_gpus) {
  auto cpu = cpu::MakeBackend({options.cpu_threads, options.cpu_target});
  ABSL_RETURN_IF_ERROR(InContext("--cpu-target", cpu.status()));
  std::vector<std::unique_ptr<Backend>> backends;
  backends.push_back(*std::move(cpu));
  // Small buffers come in slabs. What does not fit the pool takes plain memory.
  const size_t pinned_bytes = limits.memory_bytes + (16 << 20);
  auto gpus = options.device == "cpu"
                  ? absl::FailedPreconditionError("the server runs with --device cpu")
                  : open_gpus({pinned_bytes, options.gpu_memory_limit});
  const bool prefer_gpu = options.device == "cuda";
  if (prefer_gpu) {
    ABSL_RETURN_IF_ERROR(InContext("--device cuda", gpus.status()));
  }
  if (gpus.ok()) std::ranges::move(*gpus, std::back_inserter(backends));
  return std::make_unique<Placement>(std::move(backends), prefer_gpu, gpus.status());
}

}  // namespace lanewise::server
