// Keeps calls in flight, and tallies their ends.
#pragma once

#include <cstdint>
#include <functional>

#include "absl/time/time.h"
#include "absl/types/span.h"
#include "client/cli/load/caller.h"
#include "client/cli/load/report.h"

namespace lanewise::cli {

struct Pace {
  // The most calls in flight.
  int concurrency;
  // Requests a second. With 0, each reply starts the next request.
  double rate;
  absl::Duration duration;
};

// Called a few times a second with the time that has passed and the calls that have ended.
using Progress = std::function<void(absl::Duration, uint64_t)>;

// Sends the samples in turn, with the pace shared among the callers, then waits for the calls in
// flight.
Tally Drive(const Callers& callers, absl::Span<const Sample> samples, const Pace& pace,
            const Progress& progress);

}  // namespace lanewise::cli
