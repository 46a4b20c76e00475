// Bounds how many messages are being read at once. gRPC buffers a whole message before anyone can
// look at it, so without this a burst of large uploads would take any amount of memory.
#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/time/clock.h"
#include "kernels/base/mutex.h"

namespace lanewise::server {

// Thread-safe. Calls visitors with no lock held.
class Gate {
 public:
  struct Options {
    size_t slots = 4;
    // Fewer than `slots`, so that a client that stalls does not keep the others out.
    size_t slots_for_one_client = 2;
    size_t max_waiting = 1024;
    absl::Duration max_wait = absl::Seconds(2);
    absl::Duration max_read = absl::Seconds(30);
  };

  class Visitor {
   public:
    // It has a slot, and may read. It then calls EndRead.
    virtual void OnAdmitted() = 0;
    // It got no slot in time, or, after OnAdmitted, lost it by reading too long.
    virtual void OnExpelled(const absl::Status& reason) = 0;

   protected:
    ~Visitor() = default;

   private:
    friend class Gate;
    size_t client_ = 0;
    std::list<Visitor*>::iterator place_;
    absl::Time deadline_;
    bool reading_ = false;
  };

  struct Release {
    void operator()(Gate* gate) const { gate->PassOn(client); }

    size_t client;
  };
  // A slot that is no longer timed. It is free once this is destroyed.
  using Slot = std::unique_ptr<Gate, Release>;

  explicit Gate(const Options& options, std::function<absl::Time()> now = absl::Now)
      : options_(options), now_(std::move(now)) {}

  // Admits, refuses or queues the visitor. First come, first served.
  void Enter(Visitor& visitor, size_t client) ABSL_LOCKS_EXCLUDED(mutex_);

  // Ends the visitor's read. Gives null if it has been expelled meanwhile.
  Slot EndRead(Visitor& visitor) ABSL_LOCKS_EXCLUDED(mutex_);

  // Whether any message is being read.
  bool IsBusy() ABSL_LOCKS_EXCLUDED(mutex_);

  // Expels those past their deadline. To be called often.
  void ExpelOverdue() ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  // Takes back a slot of `client`, and hands it to the longest waiter that may have it.
  void PassOn(size_t client) ABSL_LOCKS_EXCLUDED(mutex_);
  // Gives the visitor a slot, if it may have one.
  bool TryAdmit(Visitor& visitor) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Options options_;
  const std::function<absl::Time()> now_;
  Mutex mutex_;
  size_t taken_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::flat_hash_map<size_t, size_t> taken_by_client_ ABSL_GUARDED_BY(mutex_);
  // Both are in the order of their deadlines.
  std::list<Visitor*> waiting_ ABSL_GUARDED_BY(mutex_);
  std::list<Visitor*> reading_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace lanewise::server
