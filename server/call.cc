#include "server/call.h"

#include "absl/hash/hash.h"
#include "absl/log/absl_log.h"
#include "proto/status.h"

namespace lanewise::server {

Call::Call(const Engine& engine, grpc::CallbackServerContext& context)
    : engine_(engine), context_(context) {
  ++engine_.metrics.calls_started;
  ++engine_.metrics.calls_in_flight;
}

Call::~Call() {
  if (watched_) engine_.watchdog.Forget(context_);
  --engine_.metrics.calls_in_flight;
}

absl::Status Call::CheckAccess() const {
  if (engine_.tokens.AreRequired()) {
    const auto& headers = context_.client_metadata();
    const auto header = headers.find("authorization");
    absl::Status status = engine_.tokens.Check(
        header == headers.end() ? ""
                                : std::string_view(header->second.data(), header->second.size()));
    ABSL_LOG_IF_EVERY_N_SEC(WARNING, !status.ok(), 10)
        << "Refused " << context_.peer() << ": " << status.message();
    if (!status.ok()) return status;
  }
  if (engine_.health.closed()) return absl::UnavailableError("the server is stopping");
  if (engine_.metrics.calls_in_flight <= engine_.limits.calls) return absl::OkStatus();
  return absl::UnavailableError("the server has too many calls open; retry shortly");
}

size_t Call::Client() const { return absl::HashOf(context_.peer()); }

grpc::Status Call::Conclude(const absl::Status& status) {
  if (absl::IsUnavailable(status)) {
    context_.AddTrailingMetadata("grpc-retry-pushback-ms", absl::StrCat(kPushbackMillis));
  }
  engine_.metrics.CountCall(status.code());
  return ToGrpc(status);
}

void Call::LimitTime(bool expendable) {
  watched_ = true;
  engine_.watchdog.Watch(context_, expendable);
}

}  // namespace lanewise::server
