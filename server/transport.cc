#include "server/transport.h"

#include <sys/resource.h>

#include <algorithm>
#include <climits>

#include "grpcpp/resource_quota.h"

namespace lanewise::server {
namespace {

void BoundMessages(const Options& options, const Limits& limits, grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.message_bytes));
  // A window that grows by itself would let calls send whole messages before they pass the gate.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES,
                             static_cast<int>(options.stream_window + (4 << 10)));
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, 4 << 20);
  // A small compressed message could inflate to the full limit.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  // The last resort behind MemoryGuard: gRPC then ends any call, with no pushback.
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(2 * limits.memory_bytes + (1 << 30)));
}

void BoundConnections(const Options& options, grpc::ServerBuilder& builder) {
  const auto set = [&](const char* name, absl::Duration time) {
    const int64_t milliseconds = std::clamp<int64_t>(absl::ToInt64Milliseconds(time), 1, INT_MAX);
    builder.AddChannelArgument(name, static_cast<int>(milliseconds));
  };
  rlimit files = {};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  builder.AddChannelArgument(GRPC_ARG_MAX_ALLOWED_INCOMING_CONNECTIONS, options.max_connections);
  set(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, std::min(options.read_timeout, absl::Seconds(10)));
  set(GRPC_ARG_MAX_CONNECTION_IDLE_MS, options.idle_timeout);
  // With no grace, calls that are under way may take as long as they like.
  set(GRPC_ARG_MAX_CONNECTION_AGE_MS, options.max_connection_age);
  // Pings find peers that have vanished, on both sides.
  set(GRPC_ARG_KEEPALIVE_TIME_MS, absl::Minutes(1));
  set(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, absl::Seconds(5));
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
}

}  // namespace

void TuneTransport(const Options& options, const Limits& limits, grpc::ServerBuilder& builder) {
  BoundMessages(options, limits, builder);
  BoundConnections(options, builder);
  // Otherwise a second server would share the port in silence.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Tracing of calls that nobody looks at takes a share of each.
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
}

}  // namespace lanewise::server
