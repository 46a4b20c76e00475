#include "server/gate.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

namespace lanewise::server {
namespace {

constexpr size_t kSmallMessageBytes = 256 << 10;
constexpr absl::Duration kSmallMessageTime = absl::Milliseconds(10);
constexpr size_t kMaxLightClients = 1 << 12;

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
      visitor.since_ = now_();
      waiting_.push_back(&visitor);
      return;
    }
  }
  admitted ? Welcome(visitor) : visitor.OnExpelled(Busy());
}

bool Gate::TryAdmit(Visitor& visitor) {
  const bool spare = taken_ == options_.slots;
  if (spare && spares_taken_ + (light_.contains(visitor.client_) ? 0 : 1) >= options_.spare_slots) {
    return false;
  }
  size_t& own = taken_by_client_[visitor.client_];
  if (own >= (spare ? 1 : options_.slots_for_one_client)) return false;
  ++own;
  ++(spare ? spares_taken_ : taken_);
  visitor.since_ = now_();
  visitor.place_ = reading_.insert(reading_.end(), &visitor);
  visitor.reading_ = true;
  visitor.spare_ = spare;
  entering_.push_back(&visitor);
  return true;
}

void Gate::Welcome(Visitor& visitor) {
  const Visitor* const address = &visitor;  // It may be gone once it has been told.
  visitor.OnAdmitted();
  const Lock lock(mutex_);
  entering_.erase(std::ranges::find(entering_, address));
}

bool Gate::HasReadSince(const Visitor& reader, absl::Time time) const {
  return reader.since_ <= time && !std::ranges::contains(entering_, &reader);
}

void Gate::StopReading(Visitor& visitor, bool light) {
  visitor.reading_ = false;
  reading_.erase(visitor.place_);
  // Those that are still connected come back with their next message.
  if (light_.size() == kMaxLightClients) light_.clear();
  light ? void(light_.insert(visitor.client_)) : void(light_.erase(visitor.client_));
}

Gate::Slot Gate::EndRead(Visitor& visitor, size_t bytes) {
  const Lock lock(mutex_);
  if (!visitor.reading_) return nullptr;
  StopReading(visitor, bytes <= kSmallMessageBytes);
  return {this, {visitor.client_, visitor.spare_}};
}

void Gate::PassOn(const Release& slot) {
  Visitor* next = nullptr;
  {
    const Lock lock(mutex_);
    --(slot.spare ? spares_taken_ : taken_);
    if (--taken_by_client_[slot.client] == 0) taken_by_client_.erase(slot.client);
    auto waiter = waiting_.begin();
    while (waiter != waiting_.end() && !TryAdmit(**waiter)) ++waiter;
    if (waiter == waiting_.end()) return;
    next = *waiter;
    waiting_.erase(waiter);
  }
  Welcome(*next);
}

Gate::Counts Gate::counts() {
  const Lock lock(mutex_);
  return {taken_ + spares_taken_, waiting_.size()};
}

void Gate::RefuseWaitingFor(absl::Duration time) {
  std::list<Visitor*> refused;
  {
    const Lock lock(mutex_);
    const absl::Time latest = now_() - time;
    while (!waiting_.empty() && waiting_.front()->since_ <= latest) {
      refused.splice(refused.end(), waiting_, waiting_.begin());
    }
  }
  for (Visitor* visitor : refused) visitor->OnExpelled(Busy());
}

void Gate::Expel(Visitor& reader, const absl::Status& reason) {
  PassOn({reader.client_, reader.spare_});
  reader.OnExpelled(reason);
}

void Gate::ExpelOverdue() {
  RefuseWaitingFor(options_.max_wait);
  std::vector<Visitor*> stalled;
  {
    const Lock lock(mutex_);
    const absl::Time now = now_();
    for (Visitor* visitor : reading_) {
      const absl::Duration longest = visitor->spare_ ? options_.max_wait : options_.max_read;
      if (HasReadSince(*visitor, now - longest)) stalled.push_back(visitor);
    }
    for (Visitor* visitor : stalled) StopReading(*visitor, false);
  }
  for (Visitor* visitor : stalled) {
    Expel(*visitor, visitor->spare_
                        ? Busy()
                        : absl::DeadlineExceededError(absl::StrCat(
                              "the request did not arrive within ", options_.max_read)));
  }
}

void Gate::ShedWaiting() { RefuseWaitingFor(kSmallMessageTime); }

bool Gate::ShedRead() {
  Visitor* victim = nullptr;
  {
    const Lock lock(mutex_);
    const absl::Time latest = now_() - kSmallMessageTime;
    auto found = reading_.rbegin();
    while (found != reading_.rend() && !HasReadSince(**found, latest)) ++found;
    if (found == reading_.rend()) return false;
    victim = *found;
    StopReading(*victim, false);
  }
  Expel(*victim, Busy());
  return true;
}

}  // namespace lanewise::server
