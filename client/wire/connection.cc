#include "client/wire/connection.h"

#include "absl/status/status_macros.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/wire/cause.h"
#include "client/wire/credentials.h"
#include "client/wire/dialer.h"
#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"
#include "proto/status.h"

namespace lanewise::client {

absl::StatusOr<std::vector<Connection>> Connection::Open(const ConnectionOptions& options,
                                                         int count) {
  ABSL_ASSIGN_OR_RETURN(const Target target, Target::Parse(options.target));
  Connection connection;
  connection.options_ = options;
  ABSL_ASSIGN_OR_RETURN(connection.credentials_, Credentials::Load(options, target.is_local));
  std::vector<Connection> connections(count, connection);
  for (Connection& each : connections) {
    each.dialer_ = std::make_shared<Dialer>(options, target);
    ABSL_RETURN_IF_ERROR(each.AwaitFirstAttempt());
  }
  return connections;
}

absl::Status Connection::AwaitFirstAttempt() const {
  const absl::Time now = absl::Now();
  const auto channel = dialer_->Channel(credentials_->At(now)->transport, now);
  const auto deadline = absl::ToChronoTime(now + options_.connect_timeout);
  while (true) {
    const grpc_connectivity_state state = channel->GetState(/*try_to_connect=*/true);
    if (state != GRPC_CHANNEL_IDLE && state != GRPC_CHANNEL_CONNECTING) return absl::OkStatus();
    if (!channel->WaitForStateChange(state, deadline)) {
      return absl::UnavailableError(absl::StrCat("cannot reach ", options_.target,
                                                 ": no answer within ",
                                                 absl::FormatDuration(options_.connect_timeout)));
    }
  }
}

bool Connection::IsConnected() const { return dialer_->IsConnected(); }

std::shared_ptr<grpc::Channel> Connection::Prepare(grpc::ClientContext& context,
                                                   absl::Time deadline) const {
  const absl::Time now = absl::Now();
  const auto current = credentials_->At(now);
  context.set_deadline(absl::ToChronoTime(deadline));
  if (!current->authorization.empty()) context.AddMetadata("authorization", current->authorization);
  return dialer_->Channel(current->transport, now);
}

absl::Status Connection::Explain(const grpc::Status& status) const {
  absl::Status plain = FromGrpc(status);
  if (absl::IsUnavailable(plain) && !IsConnected()) {
    if (FailedHealthCheck(plain.message())) dialer_->DistrustHealth(absl::Now());
    return absl::UnavailableError(
        absl::StrCat("cannot reach ", options_.target, ": ", CauseIn(plain.message(), options_)));
  }
  if (absl::IsDeadlineExceeded(plain)) return TimedOut(options_.call_timeout);
  if (plain.ok() || !plain.message().empty()) return plain;
  return {plain.code(),
          absl::StrCat(options_.target, " answered ", absl::StatusCodeToString(plain.code()))};
}

Outcome Connection::Failure(const grpc::Status& status, const grpc::ClientContext& context) const {
  Outcome outcome = {Explain(status)};
  const auto& trailers = context.GetServerTrailingMetadata();
  if (const auto found = trailers.find("grpc-retry-pushback-ms"); found != trailers.end()) {
    // By gRPC's convention, anything but a number from 0 up forbids a retry.
    uint32_t millis = 0;
    const bool valid = absl::SimpleAtoi({found->second.data(), found->second.size()}, &millis);
    outcome.pushback = valid ? absl::Milliseconds(millis) : absl::InfiniteDuration();
  }
  return outcome;
}

}  // namespace lanewise::client
