#include <algorithm>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "client/cli/load/caller.h"
#include "client/wire/cause.h"
#include "client/wire/grpc_transport.h"
#include "grpcpp/channel.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/impl/proto_utils.h"
#include "proto/convert.h"

namespace lanewise::cli {
namespace {

bool SameBits(const v1::Tensor& message, const Tensor& tensor) {
  const absl::StatusOr<TensorSpec> spec = SpecOf(message);
  const std::string_view bytes(reinterpret_cast<const char*>(tensor.buffer.data()),
                               tensor.spec.bytes());
  return spec.ok() && *spec == tensor.spec && message.data() == bytes;
}

bool WasNotSeen(const absl::Status& status) {
  return absl::IsUnavailable(status) && (client::MetRetiredConnection(status.message()) ||
                                         client::FailedHealthCheck(status.message()));
}

class UnaryCaller final : public Caller {
 public:
  // `messages` are the samples, serialised once. Every call shares their bytes.
  UnaryCaller(client::Connection connection, absl::Span<const Sample> samples,
              std::vector<grpc::ByteBuffer> messages)
      : connection_(std::move(connection)),
        samples_(samples),
        messages_(std::move(messages)),
        receiver_([this] { TakeReplies(); }) {}

  ~UnaryCaller() override { queue_.Shutdown(); }

  void Start(size_t sample, Listener& listener) override {
    Send(sample, listener, absl::InfiniteFuture());
  }

 private:
  // For a call that no server has seen; a stock gRPC client hides that too. It is a time, since
  // calls fail at once until the channel has let go of the connection.
  static constexpr absl::Duration kResendTime = absl::Milliseconds(250);

  struct Call {
    size_t sample;
    Listener& listener;
    absl::Time resend_until;
    grpc::ClientContext context;
    v1::EvaluateResponse reply;
    grpc::Status status;
  };

  void Send(size_t sample, Listener& listener, absl::Time resend_until) {
    Call* const call = new Call{sample, listener, resend_until};
    grpc::TemplatedGenericStub<grpc::ByteBuffer, v1::EvaluateResponse> stub(
        connection_.Prepare(call->context, absl::Now() + connection_.call_timeout()));
    // The call's arena owns the reader, which outlasts this pointer.
    const auto reader = stub.PrepareUnaryCall(&call->context, method_, messages_[sample], &queue_);
    reader->StartCall();
    reader->Finish(&call->reply, &call->status, call);
  }

  void TakeReplies() {
    void* tag = nullptr;
    bool ok = false;
    while (queue_.Next(&tag, &ok)) {
      std::unique_ptr<Call> call(static_cast<Call*>(tag));
      const Observation seen = Observe(*call);
      Listener& listener = call->listener;
      if (WasNotSeen(seen.status) && absl::Now() < call->resend_until) {
        Send(call->sample, listener, std::min(call->resend_until, absl::Now() + kResendTime));
        continue;
      }
      call.reset();
      listener.OnEnd(seen);
    }
  }

  Observation Observe(const Call& call) const {
    if (!call.status.ok()) return {connection_.Explain(call.status)};
    Observation seen = {.batch_size = call.reply.execution().batch_size(),
                        .on_cuda = call.reply.execution().device() == v1::DEVICE_CUDA};
    for (const v1::Tensor& output : call.reply.outputs()) {
      seen.bytes_received += output.data().size();
    }
    const auto& expected = samples_[call.sample].expected;
    seen.mismatch = expected && !std::ranges::equal(call.reply.outputs(), *expected, SameBits);
    return seen;
  }

  const client::Connection connection_;
  const absl::Span<const Sample> samples_;
  const std::vector<grpc::ByteBuffer> messages_;
  const std::string method_ = "/lanewise.v1.TensorService/Evaluate";
  grpc::CompletionQueue queue_;
  std::jthread receiver_;
};

}  // namespace

absl::StatusOr<Callers> UnaryCallers(const client::ConnectionOptions& connection, int connections,
                                     absl::Span<const Sample> samples) {
  std::vector<grpc::ByteBuffer> messages;
  for (const Sample& sample : samples) {
    ABSL_RETURN_IF_ERROR(client::Serialise(sample.request, messages.emplace_back()));
  }
  ABSL_ASSIGN_OR_RETURN(const auto opened, client::Connection::Open(connection, connections));
  Callers callers;
  for (const client::Connection& each : opened) {
    callers.push_back(std::make_unique<UnaryCaller>(each, samples, messages));
  }
  return callers;
}

}  // namespace lanewise::cli
