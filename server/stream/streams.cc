#include "server/stream/streams.h"

#include <utility>

#include "server/codec.h"

namespace lanewise::server {

class Streams::Call final : public RawReactor, private Session::Transport {
 public:
  Call(Streams& streams, grpc::CallbackServerContext& context)
      : streams_(streams),
        context_(context),
        session_(std::make_shared<Session>(streams.engine_, static_cast<Transport&>(*this))) {}

  const std::shared_ptr<Session>& session() const { return session_; }

 private:
  void Read() override { StartRead(&request_); }

  void Write(const v1::EvaluateStreamResponse& reply) override {
    const absl::Status encoded = Encode(reply, reply_);
    encoded.ok() ? StartWrite(&reply_) : session_->Abort(encoded);
  }

  void Close(const absl::Status& status, bool stalled) override {
    if (stalled) context_.TryCancel();
    Finish(Conclude(streams_.engine_.metrics, context_, status));
  }

  void OnReadDone(bool ok) override {
    if (!ok) return session_->OnEnd();
    v1::EvaluateStreamRequest request;
    const absl::Status decoded = Decode(request_, request);
    decoded.ok() ? session_->OnRequest(std::move(request)) : session_->Abort(decoded);
  }

  void OnWriteDone(bool ok) override {
    reply_.Clear();
    ok ? session_->OnWritten() : OnCancel();
  }

  void OnCancel() override { session_->Abort(absl::CancelledError("the stream was cancelled")); }

  void OnDone() override {
    {
      const Lock lock(streams_.mutex_);
      streams_.open_.erase(session_);
    }
    delete this;
  }

  Streams& streams_;
  grpc::CallbackServerContext& context_;
  const std::shared_ptr<Session> session_;
  grpc::ByteBuffer request_;
  grpc::ByteBuffer reply_;
};

RawReactor* Streams::Open(grpc::CallbackServerContext& context) {
  auto* call = new Call(*this, context);
  bool admitted = false;
  {
    const Lock lock(mutex_);
    admitted = !draining_ && open_.size() < kMaxStreams && open_.insert(call->session()).second;
  }
  admitted ? call->session()->Start()
           : call->session()->Abort(
                 absl::UnavailableError("the server is stopping, or has too many streams open"));
  return call;
}

std::vector<std::shared_ptr<Session>> Streams::Sessions() {
  const Lock lock(mutex_);
  return {open_.begin(), open_.end()};
}

void Streams::AbortIdle() {
  const absl::Status idle =
      absl::AbortedError(absl::StrCat("the stream was idle for ", idle_timeout_, "; open another"));
  const absl::Time since = absl::Now() - idle_timeout_;
  for (const std::shared_ptr<Session>& session : Sessions()) session->AbortIfIdleSince(since, idle);
}

void Streams::Drain() {
  {
    const Lock lock(mutex_);
    draining_ = true;
  }
  for (const std::shared_ptr<Session>& session : Sessions()) session->Drain();
}

}  // namespace lanewise::server
