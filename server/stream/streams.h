// The open streams, and the calls of EvaluateStream that carry them.
#pragma once

#include <memory>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/time/time.h"
#include "server/stream/session.h"
#include "server/unary_call.h"

namespace lanewise::server {

// Thread-safe. It outlives its calls.
class Streams {
 public:
  Streams(const Engine& engine, absl::Duration idle_timeout)
      : engine_(engine), idle_timeout_(idle_timeout) {}

  // Starts a call, which deletes itself when it is over.
  RawReactor* Open(grpc::CallbackServerContext& context) ABSL_LOCKS_EXCLUDED(mutex_);

  // To be called often.
  void AbortIdle();

  // Refuses new streams, and ends each open one once its operations are answered.
  void Drain() ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  class Call;

  std::vector<std::shared_ptr<Session>> Sessions() ABSL_LOCKS_EXCLUDED(mutex_);

  const Engine& engine_;
  const absl::Duration idle_timeout_;
  Mutex mutex_;
  absl::flat_hash_set<std::shared_ptr<Session>> open_ ABSL_GUARDED_BY(mutex_);
  bool draining_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace lanewise::server
