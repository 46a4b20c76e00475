#include "client/calls/retry.h"

#include <algorithm>
#include <random>
#include <utility>

#include "absl/strings/str_cat.h"

namespace lanewise::client {

std::optional<absl::Time> Backoff::Next(const RetryOptions& options, const Outcome& outcome,
                                        absl::Time now, absl::Time deadline) {
  if (!absl::IsUnavailable(outcome.reply.status())) return std::nullopt;
  if (outcome.pushback ? !options.on_pushback : ++unprompted_ > options.max_unprompted) {
    return std::nullopt;
  }
  wait_ = std::min(std::max(2 * wait_, options.first_wait), options.max_wait);
  const absl::Duration wait = std::max(wait_, outcome.pushback.value_or(absl::ZeroDuration()));
  thread_local std::minstd_rand random(std::random_device{}());
  const absl::Time next = now + wait * std::uniform_real_distribution(1.0, 1.5)(random);
  return next < deadline ? std::optional(next) : std::nullopt;
}

absl::StatusOr<Reply> Retrying(const RetryOptions& options, absl::Time deadline,
                               absl::FunctionRef<Outcome()> attempt, absl::Clock& clock) {
  for (Backoff backoff;;) {
    Outcome outcome = attempt();
    const std::optional next = backoff.Next(options, outcome, clock.TimeNow(), deadline);
    if (!next) return std::move(outcome.reply);
    clock.SleepUntil(*next);
  }
}

absl::Status TimedOut(absl::Duration timeout) {
  return absl::DeadlineExceededError(
      absl::StrCat("no reply from the server within ", absl::FormatDuration(timeout)));
}

}  // namespace lanewise::client
