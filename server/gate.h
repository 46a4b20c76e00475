// Bounds how many messages are being read at once. gRPC buffers a whole message before anyone can
// look at it, so without this a burst of large uploads would take any amount of memory.
#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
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
    // More slots, through which small messages pass large and stalled ones. They are for clients
    // that have no other, the last only for those whose last message was small. A read in one has
    // only as long as it could have waited.
    size_t spare_slots = 0;
    size_t max_waiting = 1024;
    absl::Duration max_wait = absl::Seconds(1);
    absl::Duration max_read = absl::Seconds(30);
  };

  class Visitor {
   public:
    // It has a slot, and may read. It then calls EndRead.
    virtual void OnAdmitted() = 0;
    // It got no slot in time, or, after OnAdmitted has returned, lost it.
    virtual void OnExpelled(const absl::Status& reason) = 0;

   protected:
    ~Visitor() = default;

   private:
    friend class Gate;
    size_t client_ = 0;
    std::list<Visitor*>::iterator place_;
    absl::Time since_;
    bool reading_ = false;
    bool spare_ = false;
  };

  struct Release {
    void operator()(Gate* gate) const { gate->PassOn(*this); }

    size_t client;
    bool spare;
  };
  // A slot that is no longer timed. It is free once this is destroyed.
  using Slot = std::unique_ptr<Gate, Release>;

  struct Counts {
    size_t taken;
    size_t waiting;
  };

  explicit Gate(const Options& options, std::function<absl::Time()> now = absl::Now)
      : options_(options), now_(std::move(now)) {}

  // Admits, refuses or queues the visitor. First come, first served.
  void Enter(Visitor& visitor, size_t client) ABSL_LOCKS_EXCLUDED(mutex_);

  // Ends the visitor's read of `bytes`. Gives null if it has been expelled meanwhile.
  Slot EndRead(Visitor& visitor, size_t bytes) ABSL_LOCKS_EXCLUDED(mutex_);

  Counts counts() ABSL_LOCKS_EXCLUDED(mutex_);

  // Expels those past their deadline. To be called often.
  void ExpelOverdue() ABSL_LOCKS_EXCLUDED(mutex_);

  // To free memory, these refuse all that wait, or the last to have begun reading, if any. They
  // leave out the most recent, among which are the small messages on their way through.
  void ShedWaiting();
  bool ShedRead() ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  // Takes back a slot, and hands it to the longest waiter that may have it.
  void PassOn(const Release& slot) ABSL_LOCKS_EXCLUDED(mutex_);
  // Gives the visitor a slot, if it may have one.
  bool TryAdmit(Visitor& visitor) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Tells a visitor that TryAdmit has given it a slot.
  void Welcome(Visitor& visitor) ABSL_LOCKS_EXCLUDED(mutex_);
  bool HasReadSince(const Visitor& reader, absl::Time time) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void StopReading(Visitor& visitor, bool light) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void RefuseWaitingFor(absl::Duration time) ABSL_LOCKS_EXCLUDED(mutex_);
  void Expel(Visitor& reader, const absl::Status& reason) ABSL_LOCKS_EXCLUDED(mutex_);

  const Options options_;
  const std::function<absl::Time()> now_;
  Mutex mutex_;
  size_t taken_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t spares_taken_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::flat_hash_map<size_t, size_t> taken_by_client_ ABSL_GUARDED_BY(mutex_);
  // Clients whose last message was small.
  absl::flat_hash_set<size_t> light_ ABSL_GUARDED_BY(mutex_);
  // In both, the oldest is first.
  std::list<Visitor*> waiting_ ABSL_GUARDED_BY(mutex_);
  std::list<Visitor*> reading_ ABSL_GUARDED_BY(mutex_);
  // Those whose OnAdmitted has yet to return. To expel one would free it under that call.
  std::vector<const Visitor*> entering_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace lanewise::server
