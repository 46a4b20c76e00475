// What the dispatcher needs of the outside world.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "client/calls/retry.h"
#include "client/request.h"

namespace lanewise::client {

// From the way for the smallest calls to the way for the largest.
enum class Route : uint8_t { kBatch, kUnary, kStream };

class Transport {
 public:
  // Takes an outcome for each request, in their order.
  using Done = absl::AnyInvocable<void(std::vector<Outcome>) &&>;

  virtual ~Transport() = default;

  // Only kBatch has several requests. Does not block, and has finished with `requests` before it
  // calls `done`, which it does once, by the deadline.
  virtual void Send(Route route, absl::Span<const Request* const> requests, absl::Time deadline,
                    Done done) = 0;
};

class Timer {
 public:
  virtual ~Timer() = default;

  virtual absl::Time Now() = 0;
  // Asks for one call of Dispatcher::Tick at `time`, in place of any that is pending.
  virtual void WakeAt(absl::Time time) = 0;
};

}  // namespace lanewise::client
