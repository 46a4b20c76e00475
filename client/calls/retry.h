// Whether and when a failed call is tried again.
#pragma once

#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/clock_interface.h"
#include "absl/time/time.h"
#include "client/options.h"
#include "client/request.h"

namespace lanewise::client {

// How one attempt ended.
struct Outcome {
  absl::StatusOr<Reply> reply;
  // How long the server asked the client to wait. Infinite if there must be no retry.
  std::optional<absl::Duration> pushback;
  // Whether this is the failure of a whole batch, which any of its requests may have caused.
  bool shared = false;
};

// The retries of one call.
class Backoff {
 public:
  // The time of the next attempt, or nothing if `outcome` is final. Up to half of each wait is
  // added at random, so that calls that were refused together do not return together.
  std::optional<absl::Time> Next(const RetryOptions& options, const Outcome& outcome,
                                 absl::Time now, absl::Time deadline);

 private:
  int unprompted_ = 0;
  absl::Duration wait_;
};

// Repeats `attempt`, sleeping in between, until its outcome is final.
absl::StatusOr<Reply> Retrying(const RetryOptions& options, absl::Time deadline,
                               absl::FunctionRef<Outcome()> attempt,
                               absl::Clock& clock = absl::Clock::GetRealClock());

absl::Status TimedOut(absl::Duration timeout);

}  // namespace lanewise::client
