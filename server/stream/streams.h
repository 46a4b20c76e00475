// The open streams, and the calls of EvaluateStream that carry them.
#pragma once

#include <memory>
#include <vector>

#include "absl/container/linked_hash_set.h"
#include "absl/time/time.h"
#include "server/call.h"
#include "server/stream/session.h"

namespace lanewise::server {

// Thread-safe. It outlives its calls.
class Streams {
 public:
  Streams(const Engine& engine, absl::Duration idle_timeout)
      : engine_(engine), idle_timeout_(idle_timeout) {}

  // Starts a call, which deletes itself when it is over.
  RawReactor* Open(grpc::CallbackServerContext& context);

  // Ends those that have been idle too long, or have lost their GPU. To be called often.
  void Review();

  // To free memory, ends the newest eighth of the streams that have no operation and no kept
  // tensor, or `with_state` of all. False if there is none.
  bool Shed(bool with_state);

  // Refuses new streams, and ends each open one once its operations are answered.
  void Drain() ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  class StreamCall;

  absl::Status Add(const std::shared_ptr<Session>& session) ABSL_LOCKS_EXCLUDED(mutex_);
  void Remove(const std::shared_ptr<Session>& session) ABSL_LOCKS_EXCLUDED(mutex_);
  // The oldest first.
  std::vector<std::shared_ptr<Session>> Sessions() ABSL_LOCKS_EXCLUDED(mutex_);

  const Engine& engine_;
  const absl::Duration idle_timeout_;
  Mutex mutex_;
  absl::linked_hash_set<std::shared_ptr<Session>> open_ ABSL_GUARDED_BY(mutex_);
  bool draining_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace lanewise::server
