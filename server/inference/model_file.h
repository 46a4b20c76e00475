// The file of --models. docs/inference.md describes it.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/inference/model.h"

namespace lanewise::server {

// Reads, checks and compiles every model. A failure is one line that names the model and the cause.
absl::StatusOr<std::vector<Model>> ReadModelFile(const std::string& path, expr::Compiler& compiler);

}  // namespace lanewise::server
