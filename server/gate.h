// Bounds how many messages are being read at once. gRPC buffers a whole message before anyone can
// look at it, so without this a burst of large uploads would take any amount of memory.
#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>

#include "absl/status/status.h"
#include "absl/time/clock.h"
#include "kernels/base/mutex.h"

namespace lanewise::server {

// Thread-safe. Calls visitors with no lock held.
class Gate {
 public:
  struct Options {
    size_t slots = 4;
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
    std::list<Visitor*>::iterator place_;
    absl::Time deadline_;
    bool reading_ = false;
  };

  // A slot that is no longer timed. It is free once this is destroyed.
  using Slot = std::unique_ptr<Gate, void (*)(Gate*)>;

  explicit Gate(const Options& options, std::function<absl::Time()> now = absl::Now)
      : options_(options), now_(std::move(now)) {}

  // Admits, refuses or queues the visitor. First come, first served.
  void Enter(Visitor& visitor) ABSL_LOCKS_EXCLUDED(mutex_);

  // Ends the visitor's read. Gives null if it has been expelled meanwhile.
  Slot EndRead(Visitor& visitor) ABSL_LOCKS_EXCLUDED(mutex_);

  // Expels those past their deadline. To be called often.
  void ExpelOverdue() ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  // Hands a slot to the longest waiter, or frees it.
  void PassOn() ABSL_LOCKS_EXCLUDED(mutex_);
  void StartRead(Visitor& visitor) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Options options_;
  const std::function<absl::Time()> now_;
  Mutex mutex_;
  size_t taken_ ABSL_GUARDED_BY(mutex_) = 0;
  // Both are in the order of their deadlines.
  std::list<Visitor*> waiting_ ABSL_GUARDED_BY(mutex_);
  std::list<Visitor*> reading_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace lanewise::server
