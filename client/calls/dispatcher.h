// Takes each call from its start to its one callback: picks its route, coalesces it with others,
// retries it, and holds it to its deadline. It knows nothing of gRPC.
#pragma once

#include <cstddef>
#include <deque>
#include <list>
#include <memory>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "client/calls/retry.h"
#include "client/calls/transport.h"
#include "client/options.h"
#include "client/request.h"

namespace lanewise::client {

// Thread-safe. Calls the transport and the callbacks with no lock held.
//
// No timer gathers a batch. A few messages of small calls may be in flight; a call that finds room
// leaves at once, and those that queue meanwhile leave together when a message returns.
class Dispatcher {
 public:
  // A batch fits the smallest message limit that a server can have.
  static constexpr size_t kMaxBatchBytes = 256 << 10;
  static constexpr size_t kMaxBatchCalls = 1024;

  Dispatcher(const ClientOptions& options, absl::Duration default_timeout, Transport& transport,
             Timer& timer);

  // Calls `done` before it returns if the request cannot be sent at all.
  void Submit(Request request, Callback done) ABSL_LOCKS_EXCLUDED(mutex_);

  // Fails the calls whose deadline has passed, and sends the retries that are due.
  void Tick() ABSL_LOCKS_EXCLUDED(mutex_);

  // Waits until every call has ended, also those that callbacks start.
  void Drain() ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  struct Call {
    Request request;  // Its timeout is set.
    Callback done;    // Empty once the call has timed out in flight.
    absl::Time deadline;
    size_t bytes = 0;
    Route route = Route::kBatch;
    Backoff backoff;
    absl::Time retry_at;
  };
  using CallPtr = std::unique_ptr<Call>;

  struct Message {
    std::vector<CallPtr> calls;
    bool takes_slot = false;
    Route route = Route::kBatch;
  };
  using MessageRef = std::list<Message>::iterator;
  using Outbox = std::vector<MessageRef>;

  struct Overdue {
    Callback done;
    absl::Duration timeout;
  };

  // Queues a small call, or puts any other in a message of its own.
  void Enter(CallPtr call, Outbox& outbox) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void FillSlots(Outbox& outbox) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void WakeBy(absl::Time time) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Takes the callbacks of the calls that are overdue, and sets the timer for the rest.
  std::vector<Overdue> TakeOverdue(absl::Time now) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  void Send(const Outbox& outbox) ABSL_LOCKS_EXCLUDED(mutex_);
  void Receive(MessageRef sent, std::vector<Outcome> outcomes) ABSL_LOCKS_EXCLUDED(mutex_);
  Message Land(MessageRef sent) ABSL_LOCKS_EXCLUDED(mutex_);
  // Ends the call, or sends it again now or later.
  void Settle(CallPtr call, Route route, Outcome outcome) ABSL_LOCKS_EXCLUDED(mutex_);
  void Requeue(CallPtr call, absl::Time time) ABSL_LOCKS_EXCLUDED(mutex_);

  bool IsIdle() const ABSL_SHARED_LOCKS_REQUIRED(mutex_);

  const ClientOptions options_;
  const size_t slots_;
  const absl::Duration default_timeout_;
  Transport& transport_;
  Timer& timer_;

  absl::Mutex mutex_;
  std::deque<CallPtr> queue_ ABSL_GUARDED_BY(mutex_);
  std::list<Message> in_flight_ ABSL_GUARDED_BY(mutex_);
  std::vector<CallPtr> resting_ ABSL_GUARDED_BY(mutex_);  // Until their `retry_at`.
  size_t slots_taken_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t calls_in_slots_ ABSL_GUARDED_BY(mutex_) = 0;
  int threads_calling_back_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Time next_tick_ ABSL_GUARDED_BY(mutex_) = absl::InfiniteFuture();
};

}  // namespace lanewise::client
