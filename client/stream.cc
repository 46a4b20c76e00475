#include "client/stream.h"

#include <optional>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/notification.h"
#include "client/calls/measure.h"
#include "client/calls/retry.h"
#include "client/wire/messages.h"
#include "client/wire/session.h"
#include "kernels/tensor/text.h"

namespace lanewise::client {

// Runs operations to their end, and opens another session as long as that loses nothing.
class Stream::Runner {
 public:
  struct Job {
    Upload upload;
    Timeout timeout;
    // Whether the operation leaves tensors on the server, rather than giving any.
    bool keeps = false;
    // Takes the outputs, and makes the timeout one of silence. Without it they are in the reply.
    Sink* sink = nullptr;
  };

  Runner(Connection connection, const RetryOptions& retry, std::shared_ptr<BufferPool> pool)
      : connection_(std::move(connection)), retry_(retry), pool_(std::move(pool)) {}
  ~Runner() { EndSession(); }

  absl::StatusOr<Reply> Run(const Job& job) {
    if (!lost_.ok()) return lost_;
    const absl::Duration timeout = job.timeout.value_or(connection_.call_timeout());
    if (timeout <= absl::ZeroDuration()) return TimedOut(timeout);
    const absl::Time deadline = absl::Now() + timeout;
    return Retrying(retry_, deadline, [&] { return Attempt(job, timeout, deadline); });
  }

 private:
  // How long a server may take to close its end.
  static constexpr absl::Duration kClosingTime = absl::Seconds(1);

  Outcome Attempt(const Job& job, absl::Duration timeout, absl::Time deadline) {
    if (session_ == nullptr) {
      gone_.emplace();
      session_ = Session::Open(connection_, absl::InfiniteFuture(), [this] { gone_->Notify(); });
    }
    TensorSink gathered(pool_.get());
    Sink* const sink = job.sink != nullptr || job.keeps ? job.sink : &gathered;
    auto [outcome, sink_begun, stream_lost] = Exchange(job, sink, timeout, deadline);
    if (outcome.reply.ok()) {
      has_kept_ |= job.keeps;
      if (sink == &gathered) outcome.reply->outputs = std::move(gathered.tensors());
    } else if (stream_lost) {
      NoteLoss(outcome);
    }
    if (sink_begun && job.sink != nullptr) outcome.pushback = absl::InfiniteDuration();
    return std::move(outcome);
  }

  Session::Ending Exchange(const Job& job, Sink* sink, absl::Duration timeout,
                           absl::Time deadline) {
    Session::Ending ending;
    absl::Notification ended;
    session_->Run(job.upload, sink, [&](Session::Ending given) {
      ending = std::move(given);
      ended.Notify();
    });
    while (!ended.WaitForNotificationWithDeadline(deadline)) {
      if (job.sink != nullptr) deadline = session_->last_progress() + timeout;
      if (deadline > absl::Now()) continue;
      session_->Cancel(TimedOut(timeout));
      ended.WaitForNotification();
      // An answer that came at the last moment does not bring the stream back.
      ending.outcome = {TimedOut(timeout)};
      ending.stream_lost = true;
    }
    return ending;
  }

  void NoteLoss(Outcome& outcome) {
    EndSession();
    if (!has_kept_) return;
    const absl::Status cause = outcome.reply.status();
    lost_ = absl::AbortedError(
        absl::StrCat("the stream and its kept tensors are gone: ", cause.message()));
    if (absl::IsUnavailable(cause)) outcome.reply = lost_;
  }

  void EndSession() {
    if (session_ == nullptr) return;
    session_->Close();
    const std::weak_ptr<Session> closing = std::exchange(session_, nullptr);
    if (gone_->WaitForNotificationWithTimeout(kClosingTime)) return;
    if (const auto session = closing.lock()) session->Cancel(absl::CancelledError());
    gone_->WaitForNotification();
  }

  const Connection connection_;
  const RetryOptions retry_;
  const std::shared_ptr<BufferPool> pool_;
  std::optional<absl::Notification> gone_;
  std::shared_ptr<Session> session_;
  bool has_kept_ = false;
  absl::Status lost_;
};

namespace {

absl::StatusOr<Upload> UploadFor(const Request& request, const Sources& sources,
                                 const KeptInputs& kept, const std::vector<std::string>& keep,
                                 size_t chunk_bytes) {
  ABSL_RETURN_IF_ERROR(CheckInputs(request));
  for (const auto& [name, source] : sources) {
    const std::string context = "input " + Quoted(name);
    ABSL_RETURN_IF_ERROR(InContext(context, CheckedElementCount(source.spec.shape).status()));
    if (request.inputs.contains(name)) {
      return absl::InvalidArgumentError(context + " is given twice");
    }
  }
  v1::StreamEvaluate evaluate;
  evaluate.mutable_kept_inputs()->insert(kept.begin(), kept.end());
  evaluate.mutable_keep()->Assign(keep.begin(), keep.end());
  return Upload::OfEvaluation(std::move(evaluate), request, sources, chunk_bytes);
}

}  // namespace

Stream::Stream(const Connection& connection, const ClientOptions& options,
               std::shared_ptr<BufferPool> pool)
    : runner_(std::make_unique<Runner>(connection, options.retry, std::move(pool))),
      chunk_bytes_(options.chunk_bytes) {}

Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

absl::Status Stream::Put(const std::string& name, const Tensor& tensor, Device device,
                         Timeout timeout) {
  ABSL_RETURN_IF_ERROR(CheckInput(name, tensor));
  return runner_->Run({Upload::OfPut(name, tensor, device, chunk_bytes_), timeout, /*keeps=*/true})
      .status();
}

absl::StatusOr<Reply> Stream::Evaluate(const Request& request, const KeptInputs& kept) {
  ABSL_ASSIGN_OR_RETURN(Upload upload, UploadFor(request, {}, kept, {}, chunk_bytes_));
  return runner_->Run({std::move(upload), request.timeout});
}

absl::StatusOr<std::vector<TensorSpec>> Stream::Keep(const std::vector<std::string>& names,
                                                     const Request& request,
                                                     const KeptInputs& kept) {
  if (names.empty()) return absl::InvalidArgumentError("give a name for each output to keep");
  ABSL_ASSIGN_OR_RETURN(Upload upload, UploadFor(request, {}, kept, names, chunk_bytes_));
  ABSL_ASSIGN_OR_RETURN(const Reply reply,
                        runner_->Run({std::move(upload), request.timeout, /*keeps=*/true}));
  std::vector<TensorSpec> specs;
  specs.reserve(reply.outputs.size());
  for (const Tensor& output : reply.outputs) specs.push_back(output.spec);
  return specs;
}

absl::StatusOr<Tensor> Stream::Fetch(const std::string& name, Timeout timeout) {
  v1::EvaluateStreamRequest operation;
  operation.mutable_fetch()->set_name(name);
  ABSL_ASSIGN_OR_RETURN(Reply reply, runner_->Run({Upload(operation, {}, chunk_bytes_), timeout}));
  if (reply.outputs.size() != 1) return Unreadable("it does not have one output");
  return std::move(reply.outputs[0]);
}

absl::Status Stream::Drop(const std::string& name, Timeout timeout) {
  v1::EvaluateStreamRequest operation;
  operation.mutable_drop()->set_name(name);
  return runner_->Run({Upload(operation, {}, chunk_bytes_), timeout}).status();
}

absl::Status Stream::Pipe(const Request& request, const Sources& sources, Sink& sink,
                          const KeptInputs& kept) {
  ABSL_ASSIGN_OR_RETURN(Upload upload, UploadFor(request, sources, kept, {}, chunk_bytes_));
  return runner_->Run({.upload = std::move(upload), .timeout = request.timeout, .sink = &sink})
      .status();
}

}  // namespace lanewise::client
