// What a load test sends, and how.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "client/cli/load/workload.h"
#include "client/request.h"

namespace lanewise::cli {

struct LoadOptions {
  // No connection is opened that would have no call.
  int MostConnections() const { return std::min(connections, std::ranges::max(concurrencies)); }

  // Every expression is sent at every size, in turn.
  std::vector<std::string> expressions = {"digamma(x)"};
  std::vector<int64_t> elements = {256};
  std::string dtype = "float32";
  Range range;
  client::Device device = client::Device::kAuto;

  std::string mode = "unary";
  // The most calls in flight, over all connections. Each value has a run of its own.
  std::vector<int> concurrencies = {16};
  int connections = 1;
  // Requests a second. With 0, each reply starts the next request.
  double rate = 0;
  absl::Duration warmup = absl::Milliseconds(300);
  absl::Duration duration = absl::Seconds(2);

  bool verify = false;
  bool json = false;
};

}  // namespace lanewise::cli
