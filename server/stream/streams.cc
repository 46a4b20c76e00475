#include "server/stream/streams.h"

#include <utility>

#include "server/codec.h"

namespace lanewise::server {

class Streams::StreamCall final : public Call, private Session::Transport {
 public:
  StreamCall(Streams& streams, grpc::CallbackServerContext& context)
      : Call(streams.engine_, context),
        streams_(streams),
        session_(std::make_shared<Session>(streams.engine_, static_cast<Transport&>(*this))) {}
  ~StreamCall() override { streams_.Remove(session_); }

  RawReactor* Start() {
    absl::Status status = CheckAccess();
    if (status.ok()) status = streams_.Add(session_);
    status.ok() ? session_->Start() : session_->Abort(status);
    return this;
  }

 private:
  void Read() override { StartRead(&request_); }

  void Write(const v1::EvaluateStreamResponse& reply) override {
    const absl::Status encoded = Encode(reply, reply_);
    engine().metrics.sent_bytes += reply_.Length();
    encoded.ok() ? StartWrite(&reply_) : session_->Abort(encoded);
  }

  void Close(const absl::Status& status, bool stalled) override {
    if (stalled) context().TryCancel();
    Finish(Conclude(status));
  }

  void OnReadDone(bool ok) override {
    if (!ok) return session_->OnEnd();
    engine().metrics.received_bytes += request_.Length();
    v1::EvaluateStreamRequest request;
    const absl::Status decoded = Decode(request_, request);
    decoded.ok() ? session_->OnRequest(std::move(request)) : session_->Abort(decoded);
  }

  void OnWriteDone(bool ok) override {
    reply_.Clear();
    ok ? session_->OnWritten() : OnCancel();
  }

  void OnCancel() override { session_->Abort(absl::CancelledError("the stream was cancelled")); }

  Streams& streams_;
  const std::shared_ptr<Session> session_;
  grpc::ByteBuffer request_;
  grpc::ByteBuffer reply_;
};

RawReactor* Streams::Open(grpc::CallbackServerContext& context) {
  return (new StreamCall(*this, context))->Start();
}

absl::Status Streams::Add(const std::shared_ptr<Session>& session) {
  const Lock lock(mutex_);
  if (draining_ || open_.size() == kMaxStreams) {
    return absl::UnavailableError("the server is stopping, or has too many streams open");
  }
  open_.insert(session);
  ++engine_.metrics.streams_open;
  return absl::OkStatus();
}

void Streams::Remove(const std::shared_ptr<Session>& session) {
  const Lock lock(mutex_);
  if (open_.erase(session) > 0) --engine_.metrics.streams_open;
}

std::vector<std::shared_ptr<Session>> Streams::Sessions() {
  const Lock lock(mutex_);
  return {open_.begin(), open_.end()};
}

void Streams::Review() {
  for (const std::shared_ptr<Session>& session : Sessions()) session->Review(idle_timeout_);
}

bool Streams::Shed(bool with_state) {
  std::vector<std::shared_ptr<Session>> victims = Sessions();
  std::erase_if(victims, [&](const auto& session) { return !with_state && session->HasState(); });
  for (size_t i = victims.size() * 7 / 8; i < victims.size(); ++i) victims[i]->Shed(with_state);
  return !victims.empty();
}

void Streams::Drain() {
  {
    const Lock lock(mutex_);
    draining_ = true;
  }
  for (const std::shared_ptr<Session>& session : Sessions()) session->Drain();
}

}  // namespace lanewise::server
