// The subcommands of `lanewise`. Each prints its result to stdout.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/load/options.h"
#include "client/options.h"
#include "client/request.h"

namespace lanewise::cli {

// Waits for a busy server, but soon reports one that is not there.
inline constexpr client::ClientOptions kInteractive = {.retry = {.max_unprompted = 2}};

struct EvalOptions {
  std::string expression;
  std::vector<std::string> inputs;
  std::vector<std::string> output_paths;
  client::Device device = client::Device::kAuto;
};

absl::Status Eval(const client::ConnectionOptions& connection, const EvalOptions& options);

// Lists every op, or describes the one with this name or alias.
absl::Status Ops(const client::ConnectionOptions& connection, const std::string& name);

absl::Status Info(const client::ConnectionOptions& connection);

// Fails, after printing its report, if any request did.
absl::Status LoadTest(const client::ConnectionOptions& connection, const LoadOptions& options);

}  // namespace lanewise::cli
