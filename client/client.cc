#include "client/client.h"

#include <limits>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "grpcpp/channel.h"
#include "kernels/tensor/text.h"
#include "lanewise/v1/tensor_service.grpc.pb.h"
#include "proto/convert.h"

namespace lanewise::client {
namespace {

using Stub = v1::TensorService::Stub;

template <class In, class Out>
absl::StatusOr<Out> Call(const Connection& connection,
                         grpc::Status (Stub::*method)(grpc::ClientContext*, const In&, Out*),
                         const In& in) {
  Stub stub(connection.channel());
  grpc::ClientContext context;
  connection.Prepare(context);
  Out out;
  ABSL_RETURN_IF_ERROR(connection.Explain((stub.*method)(&context, in, &out)));
  return out;
}

absl::StatusOr<Reply> ReplyFrom(const v1::EvaluateResponse& message) {
  Reply reply = {.device = static_cast<Device>(message.execution().device()),
                 .batch_size = message.execution().batch_size()};
  for (const v1::Tensor& output : message.outputs()) {
    absl::StatusOr<Tensor> tensor = FromMessage(output);
    ABSL_RETURN_IF_ERROR(InContext("cannot read the server's reply", tensor.status()));
    reply.outputs.push_back(*std::move(tensor));
  }
  return reply;
}

}  // namespace

absl::StatusOr<v1::EvaluateRequest> MessageFor(const Request& request) {
  v1::EvaluateRequest message;
  message.set_expression(request.expression);
  message.set_device(static_cast<v1::Device>(request.device));
  for (const auto& [name, tensor] : request.inputs) {
    ToMessage(tensor, &(*message.mutable_inputs())[name]);
  }
  if (const size_t bytes = message.ByteSizeLong(); bytes > std::numeric_limits<int>::max()) {
    return absl::ResourceExhaustedError(
        absl::StrCat("a request of ", bytes, " bytes is over the 2 GiB that a message can hold"));
  }
  return message;
}

absl::StatusOr<Client> Client::Connect(ConnectionOptions options) {
  ABSL_ASSIGN_OR_RETURN(Connection connection, Connection::Open(std::move(options)));
  return Client(std::move(connection));
}

absl::StatusOr<Reply> Client::Evaluate(const Request& request) const {
  ABSL_ASSIGN_OR_RETURN(const v1::EvaluateRequest in, MessageFor(request));
  ABSL_ASSIGN_OR_RETURN(const v1::EvaluateResponse out, Call(connection_, &Stub::Evaluate, in));
  return ReplyFrom(out);
}

absl::StatusOr<v1::ListOpsResponse> Client::ListOps() const {
  return Call(connection_, &Stub::ListOps, {});
}

absl::StatusOr<v1::GetServerInfoResponse> Client::GetServerInfo() const {
  return Call(connection_, &Stub::GetServerInfo, {});
}

}  // namespace lanewise::client
