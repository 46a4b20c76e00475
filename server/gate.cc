#include "server/gate.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace lanewise::server {
namespace {

absl::Status Busy() {
  return absl::UnavailableError("the server is busy reading other requests; retry shortly");
}

}  // namespace

void Gate::Enter(Visitor& visitor) {
  bool admitted = false;
  {
    const Lock lock(mutex_);
    admitted = taken_ < options_.slots;
    if (admitted) {
      ++taken_;
      StartRead(visitor);
    } else if (waiting_.size() < options_.max_waiting) {
      visitor.deadline_ = now_() + options_.max_wait;
      waiting_.push_back(&visitor);
      return;
    }
  }
  admitted ? visitor.OnAdmitted() : visitor.OnExpelled(Busy());
}

void Gate::StartRead(Visitor& visitor) {
  visitor.deadline_ = now_() + options_.max_read;
  visitor.place_ = reading_.insert(reading_.end(), &visitor);
  visitor.reading_ = true;
}

Gate::Slot Gate::EndRead(Visitor& visitor) {
  const Lock lock(mutex_);
  const bool held = std::exchange(visitor.reading_, false);
  if (held) reading_.erase(visitor.place_);
  return {held ? this : nullptr, [](Gate* gate) { gate->PassOn(); }};
}

void Gate::PassOn() {
  Visitor* next = nullptr;
  {
    const Lock lock(mutex_);
    if (waiting_.empty()) {
      --taken_;
      return;
    }
    next = waiting_.front();
    waiting_.pop_front();
    StartRead(*next);
  }
  next->OnAdmitted();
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
    visitor->OnExpelled(absl::DeadlineExceededError(
        absl::StrCat("the request did not arrive within ", options_.max_read)));
    PassOn();
  }
}

}  // namespace lanewise::server
