#include "client/client.h"

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "client/calls/dispatcher.h"
#include "client/calls/thread_timer.h"
#include "client/wire/grpc_transport.h"
#include "grpcpp/channel.h"
#include "lanewise/v1/tensor_service.grpc.pb.h"

namespace lanewise::client {
namespace {

using Stub = v1::TensorService::Stub;

template <class In, class Out>
absl::StatusOr<Out> Ask(const Connection& connection, const RetryOptions& retry,
                        grpc::Status (Stub::*method)(grpc::ClientContext*, const In&, Out*)) {
  const absl::Time deadline = absl::Now() + connection.call_timeout();
  Out out;
  const auto attempt = [&] {
    grpc::ClientContext context;
    Stub stub(connection.Prepare(context, deadline));
    const grpc::Status status = (stub.*method)(&context, In(), &out);
    return status.ok() ? Outcome{Reply()} : connection.Failure(status, context);
  };
  ABSL_RETURN_IF_ERROR(Retrying(retry, deadline, attempt).status());
  return out;
}

}  // namespace

struct Client::Parts {
  Parts(const std::vector<Connection>& connections, const ClientOptions& chosen)
      : options(chosen),
        pool(std::make_shared<BufferPool>(options.spare_bytes)),
        transport(connections, options.chunk_bytes, *pool),
        timer([this] { dispatcher.Tick(); }),
        dispatcher(options, connections[0].call_timeout(), transport, timer) {}

  ~Parts() {
    dispatcher.Drain();
    timer.Stop();
  }

  const Connection& NextConnection() {
    return transport.connections()[turn++ % transport.connections().size()];
  }

  const ClientOptions options;
  const std::shared_ptr<BufferPool> pool;
  GrpcTransport transport;
  ThreadTimer timer;
  Dispatcher dispatcher;
  std::atomic<size_t> turn = 0;
};

absl::StatusOr<Client> Client::Connect(const ConnectionOptions& connection,
                                       const ClientOptions& options) {
  if (options.connections < 1 || options.messages_in_flight < 1 || options.chunk_bytes < 1 ||
      std::max(options.chunk_bytes, options.coalesce_bytes) > size_t{1} << 30) {
    return absl::InvalidArgumentError(
        "connections, messages_in_flight and chunk_bytes must be at least 1, and chunk_bytes and "
        "coalesce_bytes at most 1 GiB");
  }
  ABSL_ASSIGN_OR_RETURN(const std::vector<Connection> connections,
                        Connection::Open(connection, options.connections));
  return Client(std::make_unique<Parts>(connections, options));
}

Client::Client(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

absl::StatusOr<Reply> Client::Evaluate(Request request) const {
  return EvaluateAsync(std::move(request)).get();
}

void Client::EvaluateAsync(Request request, Callback done) const {
  parts_->dispatcher.Submit(std::move(request), std::move(done));
}

std::future<absl::StatusOr<Reply>> Client::EvaluateAsync(Request request) const {
  std::promise<absl::StatusOr<Reply>> promise;
  std::future<absl::StatusOr<Reply>> future = promise.get_future();
  EvaluateAsync(std::move(request),
                [promise = std::move(promise)](absl::StatusOr<Reply> reply) mutable {
                  promise.set_value(std::move(reply));
                });
  return future;
}

Stream Client::OpenStream() const {
  return {parts_->NextConnection(), parts_->options, parts_->pool};
}

absl::StatusOr<v1::ListOpsResponse> Client::ListOps() const {
  return Ask(parts_->NextConnection(), parts_->options.retry, &Stub::ListOps);
}

absl::StatusOr<v1::GetServerInfoResponse> Client::GetServerInfo() const {
  return Ask(parts_->NextConnection(), parts_->options.retry, &Stub::GetServerInfo);
}

bool Client::IsConnected() const {
  return std::ranges::any_of(parts_->transport.connections(), &Connection::IsConnected);
}

}  // namespace lanewise::client
