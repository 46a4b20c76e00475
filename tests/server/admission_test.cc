#include "gtest/gtest.h"
#include "kernels/base/memory_budget.h"
#include "server/backlog.h"
#include "server/gate.h"

namespace lanewise::server {
namespace {

struct Guest final : Gate::Visitor {
  void OnAdmitted() override { admitted = true; }
  void OnExpelled(const absl::Status& reason) override { expelled = reason; }

  bool admitted = false;
  absl::Status expelled;
};

class GateTest : public testing::Test {
 protected:
  void SetUp() override {
    for (Guest& guest : guests_) gate_.Enter(guest, 0);
  }
  void Pass(int seconds) {
    now_ += absl::Seconds(seconds);
    gate_.ExpelOverdue();
  }

  absl::Time now_;
  Gate gate_{{.slots = 2,
              .slots_for_one_client = 1,
              .max_waiting = 2,
              .max_wait = absl::Seconds(2),
              .max_read = absl::Seconds(5)},
             [this] { return now_; }};
  std::array<Guest, 4> guests_;
};

TEST_F(GateTest, AdmitsInTurnAndRefusesBeyondTheQueue) {
  EXPECT_TRUE(guests_[0].admitted);
  EXPECT_TRUE(absl::IsUnavailable(guests_[3].expelled));
  Gate::Slot slot = gate_.EndRead(guests_[0], 0);
  EXPECT_FALSE(guests_[1].admitted);
  slot.reset();
  EXPECT_TRUE(guests_[1].admitted);
  EXPECT_FALSE(guests_[2].admitted);
}

TEST_F(GateTest, KeepsSlotsForOtherClients) {
  Guest other;
  gate_.Enter(other, 1);
  EXPECT_TRUE(other.admitted);
  EXPECT_NE(gate_.EndRead(other, 0), nullptr);
  EXPECT_FALSE(guests_[1].admitted);
}

TEST_F(GateTest, EndsWaitsAndStalledReadsOnTime) {
  Pass(1);
  EXPECT_TRUE(guests_[1].expelled.ok());
  Pass(3);
  EXPECT_TRUE(absl::IsUnavailable(guests_[1].expelled));
  EXPECT_TRUE(guests_[0].expelled.ok());
  Guest late;
  gate_.Enter(late, 0);
  Pass(1);
  EXPECT_TRUE(absl::IsDeadlineExceeded(guests_[0].expelled));
  EXPECT_EQ(gate_.EndRead(guests_[0], 0), nullptr);
  EXPECT_TRUE(late.admitted);
}

TEST_F(GateTest, ShedsWaitersAndTheNewestReadButNotWhatJustCame) {
  Guest other;
  gate_.Enter(other, 1);
  gate_.ShedWaiting();
  EXPECT_FALSE(gate_.ShedRead());
  EXPECT_EQ(gate_.counts().waiting, 2);
  now_ += absl::Milliseconds(20);
  gate_.ShedWaiting();
  EXPECT_TRUE(gate_.ShedRead());
  EXPECT_TRUE(absl::IsUnavailable(guests_[2].expelled) && absl::IsUnavailable(other.expelled));
  EXPECT_TRUE(guests_[0].expelled.ok());
}

TEST(Gate, LendsSpareSlotsBrieflyAndTheLastToLightClients) {
  absl::Time now;
  Gate gate({.slots = 1, .slots_for_one_client = 1, .spare_slots = 2}, [&] { return now; });
  std::array<Guest, 5> guests;
  gate.Enter(guests[0], 9);
  gate.EndRead(guests[0], 100);
  for (size_t client : {1, 2, 3}) gate.Enter(guests[client], client);
  gate.Enter(guests[4], 9);
  EXPECT_TRUE(guests[2].admitted && !guests[3].admitted && guests[4].admitted);
  now += absl::Seconds(1);
  gate.ExpelOverdue();
  EXPECT_TRUE(guests[1].expelled.ok());
  EXPECT_TRUE(absl::IsUnavailable(guests[2].expelled));
  EXPECT_EQ(gate.counts().taken, 1);
}

TEST(Backlog, LearnsHowLongEstimatesReallyTake) {
  Backlog backlog(2);
  backlog.Add(absl::Seconds(2));
  EXPECT_NEAR(absl::ToDoubleSeconds(backlog.Wait()), 1, 0.01);
  for (int i = 0; i < 100; ++i) backlog.Observe(1, absl::Milliseconds(10), absl::Milliseconds(40));
  EXPECT_NEAR(absl::ToDoubleSeconds(backlog.Wait()), 4, 0.01);
  backlog.Remove(absl::Seconds(2));
  EXPECT_EQ(backlog.Wait(), absl::ZeroDuration());
}

TEST_F(GateTest, NeverExpelsAVisitorWhileItIsBeingAdmitted) {
  struct Slow final : Gate::Visitor {
    void OnAdmitted() override { meanwhile(); }
    void OnExpelled(const absl::Status& /*reason*/) override { expelled = true; }

    std::function<void()> meanwhile;
    bool expelled = false;
  } slow;
  slow.meanwhile = [&] {
    Pass(10);
    EXPECT_FALSE(gate_.ShedRead());
  };
  gate_.Enter(slow, 1);
  EXPECT_FALSE(slow.expelled);
  Pass(0);
  EXPECT_TRUE(slow.expelled);
}

TEST(MemoryBudget, TellsNeverFromNotNow) {
  MemoryBudget budget(100);
  EXPECT_TRUE(absl::IsResourceExhausted(budget.Reserve(101).status()));
  {
    MemoryBudget::Grant grant = budget.Reserve(80).value();
    EXPECT_TRUE(absl::IsUnavailable(budget.Reserve(21).status()));
    grant.ShrinkTo(30);
    EXPECT_TRUE(budget.Reserve(70).ok());
    const MemoryBudget::Grant moved = std::move(grant);
    EXPECT_EQ(budget.used(), 30);
  }
  EXPECT_EQ(budget.used(), 0);
}

}  // namespace
}  // namespace lanewise::server
