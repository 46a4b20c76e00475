// One transport connection to a server, and what every call on it needs, whatever its kind.
#pragma once

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/connection_options.h"

namespace grpc {
class Channel;
class ClientContext;
class Status;
}  // namespace grpc

namespace lanewise::client {

// Thread-safe. Copies share the socket; each Open makes another. It reconnects by itself.
class Connection {
 public:
  // Blocks for at most `options.connect_timeout`, and fails if the target stays silent that long.
  // If the target refuses, the first call fails at once and says why.
  static absl::StatusOr<Connection> Open(ConnectionOptions options);

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

  bool IsConnected() const;

  // Gives a call its deadline and its credentials.
  void Prepare(grpc::ClientContext& context) const;

  // The outcome of a call, with a failure of the transport put in a user's words.
  absl::Status Explain(const grpc::Status& status) const;

 private:
  Connection() = default;

  absl::Status AwaitFirstAttempt() const;

  ConnectionOptions options_;
  std::string authorization_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace lanewise::client
