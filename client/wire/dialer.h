// Makes the gRPC channel of a connection, and another when that one no longer fits.
#pragma once

#include <memory>

#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "client/options.h"
#include "client/wire/target.h"

namespace grpc {
class Channel;
class ChannelCredentials;
}  // namespace grpc

namespace lanewise::client {

// Thread-safe. A channel that has been replaced lasts until its calls have ended.
class Dialer {
 public:
  Dialer(const ConnectionOptions& options, Target target);

  // The channel for a call that starts `now`.
  std::shared_ptr<grpc::Channel> Channel(const std::shared_ptr<grpc::ChannelCredentials>& transport,
                                         absl::Time now) ABSL_LOCKS_EXCLUDED(mutex_);

  // Connects anew, and for a while does without health checks. When they pass nowhere, a server
  // that is draining still answers, one address may hide other servers, and a proxy may just be
  // refusing the checks.
  void DistrustHealth(absl::Time now) ABSL_LOCKS_EXCLUDED(mutex_);

  bool IsConnected() ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  const ConnectionOptions options_;
  const Target target_;

  absl::Mutex mutex_;
  absl::Time distrusted_until_ ABSL_GUARDED_BY(mutex_) = absl::InfinitePast();
  std::shared_ptr<grpc::Channel> channel_ ABSL_GUARDED_BY(mutex_);
  // What `channel_` was made with.
  std::shared_ptr<grpc::ChannelCredentials> transport_ ABSL_GUARDED_BY(mutex_);
  bool checks_health_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace lanewise::client
