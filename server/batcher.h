// Groups like items into launches. It has no timer and no thread: an item that finds a launch slot
// free starts at once, and whatever queues while all are taken forms the next batches.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <vector>

#include "absl/container/linked_hash_map.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "kernels/base/mutex.h"

namespace lanewise::server {

// Thread-safe. Calls back with no lock held, on the thread of some Submit or Finished.
class Batcher {
 public:
  struct Item {
    virtual ~Item() = default;
    // Whether nobody waits for it any more: it was cancelled, or is past its deadline.
    virtual bool IsAbandoned() const = 0;

    // Items with equal keys may share a launch.
    size_t key = 0;
    absl::Duration work;
  };

  struct Options {
    // How many launches run at once.
    int slots = 1;
    size_t max_items = 128;
    // A batch of several items has no more than this.
    absl::Duration max_work = absl::InfiniteDuration();
  };

  struct Callbacks {
    // Starts a launch, which ends with one call of Finished.
    std::function<void(std::vector<Item*>)> launch;
    // Takes back an abandoned item, which is never launched.
    std::function<void(Item*)> drop;
  };

  Batcher(const Options& options, Callbacks callbacks)
      : options_(options), callbacks_(std::move(callbacks)), free_slots_(options.slots) {}

  // Items that are submitted together are batched together, even when a slot is free.
  void Submit(absl::Span<Item* const> items) ABSL_LOCKS_EXCLUDED(mutex_);

  // Queues items, which the next Submit or Finished launches.
  void Hold(absl::Span<Item* const> items) ABSL_LOCKS_EXCLUDED(mutex_);

  void Finished() ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  struct Round {
    std::vector<std::vector<Item*>> batches;
    std::vector<Item*> abandoned;
  };

  // Takes a batch for each free slot.
  Round TakeRound() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Run(Round round) const;

  const Options options_;
  const Callbacks callbacks_;
  Mutex mutex_;
  int free_slots_ ABSL_GUARDED_BY(mutex_);
  // Keys take turns, the one that has waited longest first.
  absl::linked_hash_map<size_t, std::deque<Item*>> queues_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace lanewise::server
