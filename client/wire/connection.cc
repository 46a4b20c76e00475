#include "client/wire/connection.h"

#include <cerrno>
#include <fstream>
#include <string_view>

#include "absl/algorithm/container.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "kernels/tensor/text.h"
#include "proto/status.h"

namespace lanewise::client {
namespace {

absl::StatusOr<std::string> ReadSmallFile(const std::string& path, size_t limit) {
  std::ifstream file(path, std::ios::binary);
  std::string text(limit + 1, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad()) {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot read ", path));
  }
  if (!file.eof()) {
    return absl::InvalidArgumentError(absl::StrCat(path, " is longer than ", limit, " bytes"));
  }
  text.resize(file.gcount());
  return text;
}

absl::StatusOr<std::string> AuthorizationFrom(const std::string& token_file) {
  if (token_file.empty()) return "";
  ABSL_ASSIGN_OR_RETURN(const std::string text, ReadSmallFile(token_file, 8 << 10));
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const std::string_view token =
      absl::StripAsciiWhitespace(absl::StripPrefix(text, kByteOrderMark));
  if (token.empty() || !absl::c_all_of(token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError(
        absl::StrCat(token_file, " must hold one token, in printable ASCII without spaces"));
  }
  return absl::StrCat("Bearer ", token);
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> CredentialsFrom(
    const std::string& ca_file) {
  if (ca_file.empty()) return grpc::InsecureChannelCredentials();
  grpc::SslCredentialsOptions tls;
  ABSL_ASSIGN_OR_RETURN(tls.pem_root_certs, ReadSmallFile(ca_file, 4 << 20));
  if (!absl::StrContains(tls.pem_root_certs, "CERTIFICATE-----")) {
    return absl::InvalidArgumentError(absl::StrCat(ca_file, " holds no PEM certificate"));
  }
  return grpc::SslCredentials(tls);
}

absl::Status CheckTarget(std::string_view target) {
  const bool is_url = target.starts_with("http://") || target.starts_with("https://");
  if (absl::StrContains(target, ':') && !is_url) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the target must be HOST:PORT or unix:PATH, not ", Quoted(target)));
}

bool IsLoopback(std::string_view target) {
  return target.starts_with("127.") || target.starts_with("localhost:") ||
         target.starts_with("[::1]:");
}

grpc::ChannelArguments ArgumentsFor(const ConnectionOptions& options) {
  grpc::ChannelArguments arguments;
  // The server sets the limits, and names them when it refuses.
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetMaxSendMessageSize(-1);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_CHANNELZ, 0);
  // gRPC's own retries cost time on every call, and cover only small ones.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // By default the first reconnection waits 1 s and later ones up to 2 minutes, failing all calls.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, IsLoopback(options.target) ? 0 : 1);
  arguments.SetUserAgentPrefix("lanewise/" LANEWISE_VERSION);
  return arguments;
}

// gRPC wraps the cause of a failed connection in the name of each layer that it passed.
std::string_view InnermostCause(std::string_view message) {
  for (const std::string_view wrapper : {" error: ", "Failed to connect to remote host: "}) {
    const size_t start = message.rfind(wrapper);
    if (start != std::string_view::npos) message.remove_prefix(start + wrapper.size());
  }
  return message;
}

}  // namespace

absl::StatusOr<std::vector<Connection>> Connection::Open(const ConnectionOptions& options,
                                                         int count) {
  ABSL_RETURN_IF_ERROR(CheckTarget(options.target));
  Connection connection;
  connection.options_ = options;
  ABSL_ASSIGN_OR_RETURN(connection.authorization_, AuthorizationFrom(options.token_file));
  ABSL_ASSIGN_OR_RETURN(const auto credentials, CredentialsFrom(options.tls_ca_file));
  std::vector<Connection> connections(count, connection);
  for (Connection& each : connections) {
    each.channel_ = grpc::CreateCustomChannel(options.target, credentials, ArgumentsFor(options));
    ABSL_RETURN_IF_ERROR(each.AwaitFirstAttempt());
  }
  return connections;
}

absl::Status Connection::AwaitFirstAttempt() const {
  const auto deadline = absl::ToChronoTime(absl::Now() + options_.connect_timeout);
  while (true) {
    const grpc_connectivity_state state = channel_->GetState(/*try_to_connect=*/true);
    if (state != GRPC_CHANNEL_IDLE && state != GRPC_CHANNEL_CONNECTING) return absl::OkStatus();
    if (!channel_->WaitForStateChange(state, deadline)) {
      return absl::UnavailableError(absl::StrCat("cannot reach ", options_.target,
                                                 ": no answer within ",
                                                 absl::FormatDuration(options_.connect_timeout)));
    }
  }
}

bool Connection::IsConnected() const {
  return channel_->GetState(/*try_to_connect=*/false) == GRPC_CHANNEL_READY;
}

void Connection::Prepare(grpc::ClientContext& context, absl::Time deadline) const {
  context.set_deadline(absl::ToChronoTime(deadline));
  if (!authorization_.empty()) context.AddMetadata("authorization", authorization_);
}

absl::Status Connection::Explain(const grpc::Status& status) const {
  absl::Status plain = FromGrpc(status);
  if (absl::IsUnavailable(plain) && !IsConnected()) {
    return absl::UnavailableError(
        absl::StrCat("cannot reach ", options_.target, ": ", InnermostCause(plain.message())));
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
