// What a load test saw, and its report.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "client/cli/load/histogram.h"
#include "client/cli/load/options.h"

namespace lanewise::cli {

struct Tally {
  struct Failures {
    uint64_t count = 0;
    std::string first_message;
  };

  void AddFailure(const absl::Status& status);
  // Adds a tally of the same period.
  void Merge(const Tally& other);

  // Calls that have ended.
  uint64_t Requests() const;
  // Failed calls and mismatches.
  uint64_t Errors() const;

  // From the start to the last reply.
  double seconds = 0;
  std::map<absl::StatusCode, Failures> failures;
  // Requests whose time came, but that found no free call before the end.
  uint64_t unsent = 0;

  // The rest is of the calls that returned OK.
  Histogram latency_nanos;
  Histogram batch_sizes;
  uint64_t on_cuda = 0;
  uint64_t mismatches = 0;
  // Of tensors' elements alone.
  uint64_t bytes_sent = 0;
  uint64_t bytes_received = 0;
};

// There is a tally for each of `options.concurrencies`. Several make a table, or a JSON array.
std::string TextReport(const LoadOptions& options, absl::Span<const Tally> tallies);
std::string JsonReport(const LoadOptions& options, absl::Span<const Tally> tallies);

}  // namespace lanewise::cli
