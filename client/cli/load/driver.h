// Keeps unary calls in flight as cheaply as gRPC allows, and tallies their replies.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "client/cli/load/options.h"
#include "client/cli/load/report.h"
#include "client/connection.h"
#include "client/request.h"

namespace lanewise::cli {

struct Sample {
  client::Request request;
  // What each reply must equal, bit for bit.
  std::optional<std::vector<Tensor>> expected;
};

// Called a few times a second with the time that has passed and the calls that have ended.
using Progress = std::function<void(absl::Duration, uint64_t)>;

// Sends the samples in turn for `duration`, with the concurrency and rate of `options` shared among
// the connections, then waits for the calls in flight.
absl::StatusOr<Tally> DriveUnary(absl::Span<const client::Connection> connections,
                                 absl::Span<const Sample> samples, const LoadOptions& options,
                                 absl::Duration duration, const Progress& progress);

}  // namespace lanewise::cli
