// The handlers of inference.GRPCInferenceService: the Open Inference Protocol, as a second door
// onto the pipeline of Evaluate.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/raw_service.h"

namespace lanewise::server {

// Serves the ops, and the models in `model_file` unless that is empty. `engine` outlives it.
absl::StatusOr<std::unique_ptr<RawService>> MakeInferenceService(const Engine& engine,
                                                                 const std::string& model_file);

}  // namespace lanewise::server
