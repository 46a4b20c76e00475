#include "client/wire/dialer.h"

#include <utility>

#include "grpcpp/channel.h"
#include "grpcpp/create_channel.h"

namespace lanewise::client {
namespace {

constexpr absl::Duration kDistrustPeriod = absl::Minutes(1);

void SpreadCalls(grpc::ChannelArguments& arguments) {
  arguments.SetServiceConfigJSON(R"({"loadBalancingConfig": [{"round_robin": {}}],
      "healthCheckConfig": {"serviceName": "lanewise.v1.TensorService"}})");
  // A name is resolved again when a connection ends. The default pause of 30 s would outlast a
  // rolling restart.
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
}

// A machine that is lost closes no socket. The server allows a ping every 10 s.
void NoticeDeadPeers(grpc::ChannelArguments& arguments) {
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 15'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
  arguments.SetInt("grpc.http2.ping_timeout_ms", 25'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
}

grpc::ChannelArguments ArgumentsFor(const ConnectionOptions& options, Target target) {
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
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, target.is_local ? 0 : 1);
  arguments.SetUserAgentPrefix("lanewise/" LANEWISE_VERSION);
  if (!options.tls_server_name.empty()) arguments.SetSslTargetNameOverride(options.tls_server_name);
  if (target.may_be_several) SpreadCalls(arguments);
  NoticeDeadPeers(arguments);
  return arguments;
}

}  // namespace

Dialer::Dialer(const ConnectionOptions& options, Target target)
    : options_(options), target_(target) {}

std::shared_ptr<grpc::Channel> Dialer::Channel(
    const std::shared_ptr<grpc::ChannelCredentials>& transport, absl::Time now) {
  std::shared_ptr<grpc::Channel> replaced;  // Released after the lock.
  const absl::MutexLock lock(mutex_);
  const bool checks_health = target_.may_be_several && now >= distrusted_until_;
  if (transport != transport_ || checks_health != checks_health_) {
    grpc::ChannelArguments arguments = ArgumentsFor(options_, target_);
    arguments.SetInt(GRPC_ARG_INHIBIT_HEALTH_CHECKING, checks_health ? 0 : 1);
    replaced =
        std::exchange(channel_, grpc::CreateCustomChannel(options_.target, transport, arguments));
    transport_ = transport;
    checks_health_ = checks_health;
  }
  return channel_;
}

void Dialer::DistrustHealth(absl::Time now) {
  const absl::MutexLock lock(mutex_);
  distrusted_until_ = now + kDistrustPeriod;
}

bool Dialer::IsConnected() {
  const absl::MutexLock lock(mutex_);
  return channel_ != nullptr && channel_->GetState(/*try_to_connect=*/false) == GRPC_CHANNEL_READY;
}

}  // namespace lanewise::client
