#include "client/calls/dispatcher.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "client/calls/measure.h"

namespace lanewise::client {
namespace {

// A tick looks at every call, so ticks keep at least this far apart.
constexpr absl::Duration kTickSpacing = absl::Milliseconds(1);

Route RouteFor(size_t bytes, const ClientOptions& options) {
  if (bytes > options.stream_bytes) return Route::kStream;
  return bytes > options.coalesce_bytes ? Route::kUnary : Route::kBatch;
}

// Another route, if this one may be the cause of the failure. Evaluations have no side effects, so
// it is always safe to send one again.
std::optional<Route> Detour(Route route, const Outcome& outcome) {
  const absl::Status& status = outcome.reply.status();
  if (absl::IsResourceExhausted(status) && route != Route::kStream) {
    return route == Route::kBatch ? Route::kUnary : Route::kStream;
  }
  if (outcome.shared && !absl::IsUnavailable(status) && !absl::IsDeadlineExceeded(status)) {
    return Route::kUnary;
  }
  return std::nullopt;
}

}  // namespace

Dispatcher::Dispatcher(const ClientOptions& options, absl::Duration default_timeout,
                       Transport& transport, Timer& timer)
    : options_(options),
      slots_(static_cast<size_t>(options.connections) * options.messages_in_flight),
      default_timeout_(default_timeout),
      transport_(transport),
      timer_(timer) {}

void Dispatcher::Submit(Request request, Callback done) {
  if (absl::Status status = CheckInputs(request); !status.ok()) {
    return std::move(done)(std::move(status));
  }
  const absl::Duration timeout = request.timeout.value_or(default_timeout_);
  if (timeout <= absl::ZeroDuration()) return std::move(done)(TimedOut(timeout));
  request.timeout = timeout;
  const size_t bytes = EstimatedBytes(request);
  auto call = std::make_unique<Call>(std::move(request), std::move(done), timer_.Now() + timeout,
                                     bytes, RouteFor(bytes, options_));
  Outbox outbox;
  {
    const absl::MutexLock lock(mutex_);
    Enter(std::move(call), outbox);
    FillSlots(outbox);
  }
  Send(outbox);
}

void Dispatcher::Enter(CallPtr call, Outbox& outbox) {
  WakeBy(call->deadline);
  if (call->route == Route::kBatch) return queue_.push_back(std::move(call));
  outbox.push_back(in_flight_.emplace(in_flight_.end()));
  outbox.back()->calls.push_back(std::move(call));
}

void Dispatcher::FillSlots(Outbox& outbox) {
  for (; slots_taken_ < slots_ && !queue_.empty(); ++slots_taken_) {
    // Without a limit of an even share, steady callers end up in one message, which no two threads
    // can work on, beside others that carry one call each.
    const size_t share =
        std::min<size_t>(CeilDivide(queue_.size() + calls_in_slots_, slots_), kMaxBatchCalls);
    outbox.push_back(in_flight_.insert(in_flight_.end(), {.takes_slot = true}));
    std::vector<CallPtr>& calls = outbox.back()->calls;
    size_t bytes = 0;
    do {
      bytes += queue_.front()->bytes;
      calls.push_back(std::move(queue_.front()));
      queue_.pop_front();
    } while (!queue_.empty() && calls.size() < share &&
             bytes + queue_.front()->bytes <= kMaxBatchBytes);
    calls_in_slots_ += calls.size();
  }
}

void Dispatcher::WakeBy(absl::Time time) {
  if (time >= next_tick_) return;
  next_tick_ = time;
  timer_.WakeAt(time);
}

void Dispatcher::Send(const Outbox& outbox) {
  for (const auto message : outbox) {
    absl::InlinedVector<const Request*, 8> requests;
    absl::Time deadline = absl::InfinitePast();
    for (const CallPtr& call : message->calls) {
      requests.push_back(&call->request);
      deadline = std::max(deadline, call->deadline);
    }
    Route& route = message->route;
    route = message->calls.front()->route;
    if (route == Route::kBatch && requests.size() == 1) route = Route::kUnary;
    transport_.Send(route, requests, deadline, [this, message](std::vector<Outcome> outcomes) {
      Receive(message, std::move(outcomes));
    });
  }
}

// The message keeps its slot until its callbacks have run, so that the calls which they start leave
// together.
void Dispatcher::Receive(MessageRef sent, std::vector<Outcome> outcomes) {
  Message message = Land(sent);
  for (size_t i = 0; i < outcomes.size(); ++i) {
    Settle(std::move(message.calls[i]), message.route, std::move(outcomes[i]));
  }
  Outbox outbox;
  {
    const absl::MutexLock lock(mutex_);
    --threads_calling_back_;
    if (message.takes_slot) --slots_taken_;
    FillSlots(outbox);
  }
  Send(outbox);
}

Dispatcher::Message Dispatcher::Land(MessageRef sent) {
  const absl::MutexLock lock(mutex_);
  Message message = std::move(*sent);
  in_flight_.erase(sent);
  ++threads_calling_back_;
  if (message.takes_slot) calls_in_slots_ -= message.calls.size();
  return message;
}

void Dispatcher::Settle(CallPtr call, Route route, Outcome outcome) {
  if (!call->done) return;
  if (!outcome.reply.ok()) {
    const absl::Time now = timer_.Now();
    if (const std::optional<Route> detour = Detour(route, outcome)) {
      call->route = *detour;
      return Requeue(std::move(call), now);
    }
    if (const auto next = call->backoff.Next(options_.retry, outcome, now, call->deadline)) {
      return Requeue(std::move(call), *next);
    }
    if (absl::IsDeadlineExceeded(outcome.reply.status())) {
      outcome.reply = TimedOut(*call->request.timeout);
    }
  }
  std::move(call->done)(std::move(outcome.reply));
}

void Dispatcher::Requeue(CallPtr call, absl::Time time) {
  call->retry_at = time;
  const absl::MutexLock lock(mutex_);
  resting_.push_back(std::move(call));
  WakeBy(time);
}

void Dispatcher::Tick() {
  const absl::Time now = timer_.Now();
  std::vector<Overdue> overdue;
  Outbox outbox;
  {
    const absl::MutexLock lock(mutex_);
    overdue = TakeOverdue(now);
    for (CallPtr& call : resting_) {
      if (call->retry_at <= now) Enter(std::move(call), outbox);
    }
    std::erase(resting_, nullptr);
    for (const CallPtr& call : resting_) WakeBy(std::max(call->retry_at, now + kTickSpacing));
    FillSlots(outbox);
    ++threads_calling_back_;
  }
  Send(outbox);
  for (Overdue& call : overdue) std::move(call.done)(TimedOut(call.timeout));
  const absl::MutexLock lock(mutex_);
  --threads_calling_back_;
}

std::vector<Dispatcher::Overdue> Dispatcher::TakeOverdue(absl::Time now) {
  std::vector<Overdue> overdue;
  absl::Time earliest = absl::InfiniteFuture();
  const auto look_at = [&](const auto& calls) {
    for (const CallPtr& call : calls) {
      if (call->deadline > now) {
        earliest = std::min(earliest, call->deadline);
      } else if (call->done) {
        overdue.push_back({std::exchange(call->done, nullptr), *call->request.timeout});
      }
    }
  };
  for (const Message& message : in_flight_) look_at(message.calls);
  look_at(queue_);
  look_at(resting_);
  const auto has_ended = [](const CallPtr& call) { return !call->done; };
  std::erase_if(queue_, has_ended);
  std::erase_if(resting_, has_ended);
  next_tick_ = absl::InfiniteFuture();
  WakeBy(std::max(earliest, now + kTickSpacing));
  return overdue;
}

bool Dispatcher::IsIdle() const {
  return queue_.empty() && in_flight_.empty() && resting_.empty() && threads_calling_back_ == 0;
}

void Dispatcher::Drain() {
  const absl::MutexLock lock(mutex_, absl::Condition(this, &Dispatcher::IsIdle));
}

}  // namespace lanewise::client
