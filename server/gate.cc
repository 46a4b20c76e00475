#include "server/gate.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace lanewise::server {
namespace {

absl::Status Busy() {
  return absl::UnavailableError("the server is busy reading other requests; retry shortly");
}

}  // namespace

void Gate::Enter(Visitor& visitor, size_t client) {
  visitor.client_ = client;
  bool admitted = false;
  {
    const Lock lock(mutex_);
    admitted = TryAdmit(visitor);
    if (!admitted && waiting_.size() < options_.max_waiting) {
      visitor.deadline_ = now_() + options_.max_wait;
      waiting_.push_back(&visitor);
      return;
    }
  }
  admitted ? visitor.OnAdmitted() : visitor.OnExpelled(Busy());
}

bool Gate::TryAdmit(Visitor& visitor) {
  if (taken_ == options_.slots) return false;
  size_t& own = taken_by_client_[visitor.client_];
  if (own == options_.slots_for_one_client) return false;
  ++own;
  ++taken_;
  visitor.deadline_ = now_() + options_.max_read;
  visitor.place_ = reading_.insert(reading_.end(), &visitor);
  visitor.reading_ = true;
  return true;
}

Gate::Slot Gate::EndRead(Visitor& visitor) {
  const Lock lock(mutex_);
  const bool held = std::exchange(visitor.reading_, false);
  if (held) reading_.erase(visitor.place_);
  return {held ? this : nullptr, {visitor.client_}};
}

void Gate::PassOn(size_t client) {
  Visitor* next = nullptr;
  {
    const Lock lock(mutex_);
    --taken_;
    if (--taken_by_client_[client] == 0) taken_by_client_.erase(client);
    auto waiter = waiting_.begin();
    while (waiter != waiting_.end() && !TryAdmit(**waiter)) ++waiter;
    if (waiter == waiting_.end()) return;
    next = *waiter;
    waiting_.erase(waiter);
  }
  next->OnAdmitted();
}

bool Gate::IsBusy() {
  const Lock lock(mutex_);
  return taken_ > 0;
}

void Gate::ExpelOverdue() {
  std::list<Visitor*> refused;
  std::list<Visitor*> stalled;
  {
    const Lock lock(mutex_);
    const absl::Time now = now_();
    while (!waiting_.empty() && waiting_.front()->deadline_ <= now) {
      refused.splice(refused.end(), waiting_, waiting_.begin());
    }
    while (!reading_.empty() && reading_.front()->deadline_ <= now) {
      reading_.front()->reading_ = false;
      stalled.splice(stalled.end(), reading_, reading_.begin());
    }
  }
  for (Visitor* visitor : refused) visitor->OnExpelled(Busy());
  for (Visitor* visitor : stalled) {
    PassOn(visitor->client_);
    visitor->OnExpelled(absl::DeadlineExceededError(
        absl::StrCat("the request did not arrive within ", options_.max_read)));
  }
}

}  // namespace lanewise::server
