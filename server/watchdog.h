// Cancels calls that have waited too long for their clients, such as to take a reply.
#pragma once

#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/container/linked_hash_map.h"
#include "absl/time/clock.h"
#include "grpcpp/server_context.h"
#include "kernels/base/mutex.h"

namespace lanewise::server {

// Thread-safe.
class Watchdog {
 public:
  explicit Watchdog(absl::Duration timeout) : timeout_(timeout) {}

  // Starts the call's time, or starts it again. The call must be forgotten before it ends.
  void Watch(grpc::ServerContextBase& call, bool expendable) ABSL_LOCKS_EXCLUDED(mutex_) {
    const Lock lock(mutex_);
    deadlines_.erase(&call);
    deadlines_.emplace(&call, absl::Now() + timeout_);
    if (expendable) expendable_.insert(&call);
  }

  void Forget(grpc::ServerContextBase& call) ABSL_LOCKS_EXCLUDED(mutex_) {
    const Lock lock(mutex_);
    deadlines_.erase(&call);
    expendable_.erase(&call);
  }

  // To be called often.
  void CancelOverdue() ABSL_LOCKS_EXCLUDED(mutex_) {
    const Lock lock(mutex_);
    const absl::Time now = absl::Now();
    // The lock keeps each call alive. gRPC runs its reactions on other threads.
    for (; !deadlines_.empty() && deadlines_.front().second <= now; deadlines_.pop_front()) {
      deadlines_.front().first->TryCancel();
    }
  }

  // To free memory.
  void CancelExpendable() ABSL_LOCKS_EXCLUDED(mutex_) {
    const Lock lock(mutex_);
    for (grpc::ServerContextBase* call : std::exchange(expendable_, {})) call->TryCancel();
  }

 private:
  const absl::Duration timeout_;
  Mutex mutex_;
  absl::linked_hash_map<grpc::ServerContextBase*, absl::Time> deadlines_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_set<grpc::ServerContextBase*> expendable_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace lanewise::server
