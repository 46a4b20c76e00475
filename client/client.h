// The C++ client of a Lanewise server.
#pragma once

#include <utility>

#include "absl/status/statusor.h"
#include "client/connection.h"
#include "client/request.h"
#include "lanewise/v1/tensor_service.pb.h"

namespace lanewise::client {

// Thread-safe. Each call blocks until its reply or the connection's call timeout.
class Client {
 public:
  static absl::StatusOr<Client> Connect(ConnectionOptions options);

  explicit Client(Connection connection) : connection_(std::move(connection)) {}

  absl::StatusOr<Reply> Evaluate(const Request& request) const;
  absl::StatusOr<v1::ListOpsResponse> ListOps() const;
  absl::StatusOr<v1::GetServerInfoResponse> GetServerInfo() const;

 private:
  Connection connection_;
};

// The message shares the inputs' buffers. Fails if it is too large for Protobuf.
absl::StatusOr<v1::EvaluateRequest> MessageFor(const Request& request);

}  // namespace lanewise::client
