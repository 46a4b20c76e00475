#include "server/batcher.h"

#include <utility>

namespace lanewise::server {

void Batcher::Submit(absl::Span<Item* const> items) {
  Round round;
  {
    const Lock lock(mutex_);
    for (Item* item : items) queues_[item->key].push_back(item);
    round = TakeRound();
  }
  Run(std::move(round));
}

void Batcher::Hold(absl::Span<Item* const> items) {
  const Lock lock(mutex_);
  for (Item* item : items) queues_[item->key].push_back(item);
}

void Batcher::Finished() {
  Round round;
  {
    const Lock lock(mutex_);
    ++free_slots_;
    round = TakeRound();
  }
  Run(std::move(round));
}

Batcher::Round Batcher::TakeRound() {
  Round round;
  while (free_slots_ > 0 && !queues_.empty()) {
    std::deque<Item*>& queue = queues_.front().second;
    std::vector<Item*> batch;
    absl::Duration work;
    for (; !queue.empty() && batch.size() < options_.max_items; queue.pop_front()) {
      Item* item = queue.front();
      if (item->IsAbandoned()) {
        round.abandoned.push_back(item);
        continue;
      }
      work += item->work;
      if (!batch.empty() && work > options_.max_work) break;
      batch.push_back(item);
    }
    queue.empty() ? queues_.pop_front() : queues_.splice(queues_.end(), queues_, queues_.begin());
    if (batch.empty()) continue;
    --free_slots_;
    round.batches.push_back(std::move(batch));
  }
  return round;
}

void Batcher::Run(Round round) const {
  for (Item* item : round.abandoned) callbacks_.drop(item);
  for (std::vector<Item*>& batch : round.batches) callbacks_.launch(std::move(batch));
}

}  // namespace lanewise::server
