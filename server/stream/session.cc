#include "server/stream/session.h"

#include <algorithm>
#include <utility>

#include "absl/status/status_macros.h"
#include "server/stream/evaluation.h"
#include "server/stream/put.h"

namespace lanewise::server {
namespace {

// Small operations that may be under way at once.
constexpr size_t kMaxOperations = 16;

class CallbackTask final : public Task {
 public:
  explicit CallbackTask(absl::AnyInvocable<void(Job, const Execution&) &&> finished)
      : finished_(std::move(finished)) {}

  void Finish(const Execution& execution) override {
    std::move(finished_)(std::move(job), execution);
  }

 private:
  absl::AnyInvocable<void(Job, const Execution&) &&> finished_;
};

}  // namespace

void Session::Start() {
  Post([] {});
}

void Session::OnRequest(v1::EvaluateStreamRequest request) {
  Post([this, request = std::move(request)]() mutable {
    active_ = absl::Now();
    reading_ = false;
    request_ = std::move(request);
  });
}

void Session::OnEnd() {
  Post([this] { ended_ = true; });
}

void Session::OnWritten() {
  Post([this] {
    active_ = absl::Now();
    writing_ = false;
    if (!operations_.empty() && operations_.front().answered) operations_.pop_front();
  });
}

void Session::Abort(absl::Status status) {
  Post([this, status = std::move(status)] { Close(status); });
}

void Session::Review(absl::Duration idle_timeout) {
  Post([this, idle_timeout] {
    if (jobs_ > 0 || absl::Now() - active_ < idle_timeout) return;
    Close(absl::AbortedError(
        absl::StrCat("the stream was idle for ", idle_timeout, "; open another")));
  });
}

void Session::Shed(bool with_state) {
  Post([this, with_state] {
    if (has_state_ && !with_state) return;
    Close({has_state_ ? absl::StatusCode::kAborted : absl::StatusCode::kUnavailable,
           "the server has no memory for the messages that are arriving; open another stream, and "
           "send large tensors in chunks"});
  });
}

void Session::Drain() {
  Post([this] { draining_ = true; });
}

void Session::Run(const Site& site, Job job,
                  absl::AnyInvocable<void(Job&, const Execution&) &&> finished) {
  std::vector<std::unique_ptr<Task>> tasks;
  tasks.push_back(
      std::make_unique<CallbackTask>([self = shared_from_this(), finished = std::move(finished)](
                                         Job done, const Execution& execution) mutable {
        if (done.status.ok()) self->engine_.metrics.Observe(execution);
        self->Post([session = self.get(), finished = std::move(finished), done = std::move(done),
                    execution]() mutable {
          session->active_ = absl::Now();
          --session->jobs_;
          std::move(finished)(done, execution);
        });
      }));
  tasks[0]->job = std::move(job);
  tasks[0]->interest = &interest_;
  tasks[0]->fallback = site.fallback;
  ++jobs_;
  site.queue->Submit(std::move(tasks));
}

void Session::Post(absl::AnyInvocable<void() &&> event) {
  // An event may end the call, and with it the transport's hold on this.
  const std::shared_ptr<Session> self = shared_from_this();
  {
    const Lock lock(mutex_);
    if (std::exchange(running_, true)) return events_.push_back(std::move(event));
  }
  while (true) {
    std::exchange(event, nullptr)();
    Pump();
    has_state_ = !operations_.empty() || !kept_.IsEmpty();
    const Lock lock(mutex_);
    running_ = !events_.empty();
    if (!running_) return;
    event = std::move(events_.front());
    events_.pop_front();
  }
}

void Session::Pump() {
  CloseIfLost(/*probe=*/false);
  if (transport_ != nullptr && draining_ && operations_.empty()) {
    Close(absl::AbortedError("the server is stopping; open another stream"));
  }
  if (transport_ != nullptr && request_ && TakeRequest()) request_.reset();
  if (transport_ == nullptr) return;
  if (!request_ && !ended_ && !std::exchange(reading_, true)) transport_->Read();
  if (!request_ && ended_) FailIncomplete();
  // Sending makes room for more work, and work that fails makes a reply.
  SendReply();
  for (const Entry& entry : operations_) {
    if (!entry.operation->HasFailed()) entry.operation->Fail(entry.operation->Advance());
  }
  SendReply();
  if (!request_ && ended_ && operations_.empty()) Close(absl::OkStatus());
}

bool Session::TakeRequest() {
  Operation* last = operations_.empty() ? nullptr : operations_.back().operation.get();
  if (request_->has_chunk()) {
    if (last != nullptr && !last->HasFailed() && last->IsReceiving() && !last->WantsChunk()) {
      return false;
    }
    TakeChunk();
    return true;
  }
  FailIncomplete();
  if (operations_.size() >= kMaxOperations || (last != nullptr && last->IsExclusive())) {
    return false;
  }
  absl::StatusOr<std::unique_ptr<Operation>> started = StartOperation();
  // The memory may be held by this stream's own earlier operations.
  if (absl::IsUnavailable(started.status()) && last != nullptr) return false;
  operations_.push_back(
      {request_->id(), started.ok() ? std::move(*started) : std::make_unique<Operation>()});
  if (!started.ok()) operations_.back().operation->Fail(started.status());
  failed_id_.reset();
  return true;
}

void Session::TakeChunk() {
  const v1::InputChunk& chunk = request_->chunk();
  if (chunk.data().empty() || failed_id_ == request_->id()) return;
  const bool is_last = !operations_.empty() && operations_.back().id == request_->id();
  Operation* operation = is_last ? operations_.back().operation.get() : nullptr;
  if (operation != nullptr && operation->HasFailed()) return;
  if (operation != nullptr && operation->IsReceiving()) {
    return operation->Fail(operation->AddChunk(chunk.input(), chunk.data()));
  }
  Close(absl::InvalidArgumentError(
      absl::StrCat("operation ", request_->id(), " expects no more chunks")));
}

absl::StatusOr<std::unique_ptr<Operation>> Session::StartOperation() {
  if (request_->has_evaluate()) return Evaluation::Start(*this, request_->evaluate());
  if (request_->has_put()) return StartPut(*this, request_->put());
  if (request_->has_fetch()) {
    v1::StreamEvaluate copy;
    copy.mutable_request()->set_expression("x");
    (*copy.mutable_kept_inputs())["x"] = request_->fetch().name();
    return Evaluation::Start(*this, copy);
  }
  if (!request_->has_drop()) return absl::InvalidArgumentError("the message has no operation");
  ABSL_RETURN_IF_ERROR(kept_.Drop(request_->drop().name()));
  return std::make_unique<Operation>();
}

void Session::FailIncomplete() {
  if (operations_.empty() || !operations_.back().operation->IsReceiving()) return;
  operations_.back().operation->Fail(
      absl::InvalidArgumentError("its chunks ended before all their bytes had come"));
}

void Session::SendReply() {
  if (writing_ || operations_.empty()) return;
  Entry& entry = operations_.front();
  if (entry.operation->HasFailed()) CloseIfLost(/*probe=*/true);
  if (transport_ == nullptr) return;
  std::optional<v1::EvaluateStreamResponse> reply = entry.operation->TakeReply();
  if (!reply) return;
  reply->set_id(entry.id);
  entry.answered = reply->has_result();
  if (entry.answered) {
    engine_.metrics.CountRequest(static_cast<absl::StatusCode>(reply->result().status().code()));
  }
  if (entry.answered && entry.operation->HasFailed() && operations_.size() == 1) {
    failed_id_ = entry.id;
  }
  writing_ = true;
  transport_->Write(*reply);
}

void Session::CloseIfLost(bool probe) {
  // The status would be lost behind a write that is under way.
  if (writing_) return;
  if (const absl::Status intact = kept_.CheckIntact(probe); !intact.ok()) Close(intact);
}

void Session::Close(const absl::Status& status) {
  interest_.cancelled = true;
  if (transport_ != nullptr) std::exchange(transport_, nullptr)->Close(status, writing_);
}

}  // namespace lanewise::server
