#include "client/wire/session.h"

#include <utility>

#include "absl/status/status_macros.h"
#include "client/wire/messages.h"
#include "grpcpp/channel.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/impl/proto_utils.h"

namespace lanewise::client {

std::shared_ptr<Session> Session::Open(const Connection& connection, absl::Time deadline,
                                       std::function<void()> on_gone) {
  std::shared_ptr<Session> session(new Session(connection),
                                   [on_gone = std::move(on_gone)](Session* ended) {
                                     delete ended;
                                     on_gone();
                                   });
  session->self_ = session;
  grpc::TemplatedGenericStub<v1::EvaluateStreamRequest, v1::EvaluateStreamResponse>(
      connection.Prepare(session->context_, deadline))
      .PrepareBidiStreamingCall(&session->context_, "/lanewise.v1.TensorService/EvaluateStream", {},
                                session.get());
  session->AddHold();
  session->StartRead(&session->incoming_);
  session->StartCall();
  return session;
}

void Session::Run(Upload upload, Sink* sink, Done done) {
  mutex_.lock();
  operation_ = std::make_unique<Operation>(std::move(upload), Download(sink), std::move(done));
  outgoing_.set_id(++id_);
  last_progress_ = absl::Now();
  Advance();
}

void Session::Close() {
  {
    const absl::MutexLock lock(mutex_);
    if (!std::exchange(can_write_, false)) return;
    writing_ = true;
  }
  StartWritesDone();
}

void Session::Cancel(const absl::Status& cause) {
  {
    const absl::MutexLock lock(mutex_);
    if (!failure_) failure_ = {cause, absl::InfiniteDuration()};
    can_write_ = false;
  }
  context_.TryCancel();
}

absl::Time Session::last_progress() {
  const absl::MutexLock lock(mutex_);
  return last_progress_;
}

void Session::Advance() {
  const bool answered = operation_ != nullptr && operation_->answered;
  if (operation_ != nullptr && !writing_ && (answered || ended_)) {
    const std::unique_ptr<Operation> operation = std::move(operation_);
    Ending ending = {answered ? *std::move(operation->download.outcome()) : *failure_,
                     operation->download.begun(), /*stream_lost=*/failure_.has_value()};
    const bool release = !reading_ && std::exchange(held_, false);
    mutex_.unlock();
    std::move(operation->done)(std::move(ending));
    if (release) RemoveHold();
  } else if (operation_ != nullptr && !writing_ && can_write_ && operation_->upload.HasNext()) {
    writing_ = true;
    Operation& operation = *operation_;
    mutex_.unlock();
    WriteNext(operation);
  } else {
    const bool release = !reading_ && !writing_ && std::exchange(held_, false);
    mutex_.unlock();
    if (release) RemoveHold();
  }
}

void Session::WriteNext(Operation& operation) {
  const absl::Status status = operation.upload.Next(outgoing_);
  if (status.ok()) return StartWrite(&outgoing_);
  Cancel(status);
  OnWriteDone(false);
}

void Session::OnWriteDone(bool ok) {
  outgoing_.clear_kind();  // It shares the caller's buffers.
  mutex_.lock();
  writing_ = false;
  can_write_ &= ok;
  last_progress_ = absl::Now();
  Advance();
}

absl::Status Session::TakeReply() {
  Download* download = nullptr;
  {
    const absl::MutexLock lock(mutex_);
    if (operation_ == nullptr || operation_->answered || incoming_.id() != id_) {
      return Unreadable("it answers no operation that is running");
    }
    download = &operation_->download;
  }
  return download->Take(incoming_);
}

void Session::OnReadDone(bool ok) {
  if (const absl::Status status = ok ? TakeReply() : absl::OkStatus(); !status.ok()) {
    Cancel(status);
    ok = false;
  }
  mutex_.lock();
  if (operation_ != nullptr) operation_->answered = operation_->download.outcome().has_value();
  reading_ = ok;
  can_write_ &= ok;
  last_progress_ = absl::Now();
  Advance();
  if (ok) StartRead(&incoming_);
}

void Session::OnDone(const grpc::Status& status) {
  const std::shared_ptr<Session> self = std::move(self_);
  Outcome failure = status.ok() ? Outcome{absl::AbortedError("the server closed the stream")}
                                : connection_.Failure(status, context_);
  // As when the server stops. That is worth a retry, for all that needs no kept tensor.
  if (absl::IsAborted(failure.reply.status())) {
    failure.reply = absl::UnavailableError(failure.reply.status().message());
  }
  mutex_.lock();
  if (!failure_) failure_ = std::move(failure);
  ended_ = true;
  Advance();
}

}  // namespace lanewise::client
