// One transport connection to each server of a target, and what every call on it needs.
#pragma once

#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/calls/retry.h"
#include "client/options.h"

namespace grpc {
class Channel;
class ClientContext;
class Status;
}  // namespace grpc

namespace lanewise::client {

class Credentials;
class Dialer;

// Thread-safe. Copies share the sockets. It reconnects by itself.
class Connection {
 public:
  // Opens `count` of them, and fails if the target stays silent for `options.connect_timeout`. If
  // the target refuses, the first call fails at once and says why.
  static absl::StatusOr<std::vector<Connection>> Open(const ConnectionOptions& options, int count);

  absl::Duration call_timeout() const { return options_.call_timeout; }

  bool IsConnected() const;

  // Gives a call its deadline and its credentials, and returns the channel to make it on.
  std::shared_ptr<grpc::Channel> Prepare(grpc::ClientContext& context, absl::Time deadline) const;

  // The outcome of a call, with a failure of the transport put in a user's words. Every failed
  // call goes through it, since some failures change how the next call travels.
  absl::Status Explain(const grpc::Status& status) const;

  // Explain, with the pushback in the trailers of a call that has failed.
  Outcome Failure(const grpc::Status& status, const grpc::ClientContext& context) const;

 private:
  Connection() = default;

  absl::Status AwaitFirstAttempt() const;

  ConnectionOptions options_;
  std::shared_ptr<Credentials> credentials_;
  std::shared_ptr<Dialer> dialer_;
};

}  // namespace lanewise::client
