// What a load test sends, and how.
#pragma once

#include <cstdint>
#include <string>

#include "absl/time/time.h"
#include "client/cli/load/workload.h"
#include "client/request.h"

namespace lanewise::cli {

struct LoadOptions {
  std::string expression = "digamma(x)";
  std::string dtype = "float32";
  int64_t elements = 256;
  Range range;
  client::Device device = client::Device::kAuto;

  std::string mode = "unary";
  // The most calls in flight, over all connections.
  int concurrency = 16;
  int connections = 1;
  // Requests a second. With 0, each reply starts the next request.
  double rate = 0;
  absl::Duration warmup = absl::Milliseconds(300);
  absl::Duration duration = absl::Seconds(2);

  bool verify = false;
  bool json = false;
};

}  // namespace lanewise::cli
