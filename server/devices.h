// Opens the devices that the options ask for.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "kernels/cuda/backend.h"
#include "server/limits.h"
#include "server/options.h"
#include "server/placement.h"

namespace lanewise::server {

// cuda::MakeBackends, or a stand-in.
using OpenGpus = decltype(cuda::MakeBackends)*;

absl::StatusOr<std::unique_ptr<Placement>> OpenDevices(const Options& options, const Limits& limits,
                                                       OpenGpus open_gpus);

}  // namespace lanewise::server
