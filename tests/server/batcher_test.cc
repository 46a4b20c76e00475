#include "server/batcher.h"

#include <deque>

#include "gmock/gmock.h"

namespace lanewise::server {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class BatcherTest : public testing::Test {
 protected:
  struct Numbered : Batcher::Item {
    bool IsAbandoned() const override { return abandoned; }

    int number = 0;
    bool abandoned = false;
  };

  Numbered& Make(size_t key, int microseconds = 1) {
    Numbered& item = items_.emplace_back();
    item.number = static_cast<int>(items_.size());
    item.key = key;
    item.work = absl::Microseconds(microseconds);
    return item;
  }

  Numbered& Submit(size_t key, int microseconds = 1) {
    Numbered& item = Make(key, microseconds);
    batcher_.Submit({&item});
    return item;
  }

  std::deque<Numbered> items_;
  std::vector<std::vector<int>> launches_;
  std::vector<int> dropped_;
  Batcher batcher_{{.slots = 1, .max_items = 3, .max_work = absl::Microseconds(10)},
                   {.launch =
                        [this](const std::vector<Batcher::Item*>& batch) {
                          launches_.emplace_back();
                          for (Batcher::Item* item : batch) {
                            launches_.back().push_back(static_cast<Numbered*>(item)->number);
                          }
                        },
                    .drop =
                        [this](Batcher::Item* item) {
                          dropped_.push_back(static_cast<Numbered*>(item)->number);
                        }}};
};

TEST_F(BatcherTest, AnIdleOneAddsNoWait) {
  Submit(1);
  EXPECT_THAT(launches_, ElementsAre(ElementsAre(1)));
}

TEST_F(BatcherTest, WhatQueuesDuringALaunchFormsTheNextAndKeysTakeTurns) {
  for (const size_t key : {1, 1, 2, 1, 1, 1, 2}) Submit(key);
  for (int i = 0; i < 4; ++i) batcher_.Finished();
  EXPECT_THAT(launches_,
              ElementsAre(ElementsAre(1), ElementsAre(2, 4, 5), ElementsAre(3, 7), ElementsAre(6)));
}

TEST_F(BatcherTest, BoundsABatchsWorkButLaunchesAnyOneItem) {
  for (const int microseconds : {1, 6, 4, 50, 1}) Submit(1, microseconds);
  for (int i = 0; i < 3; ++i) batcher_.Finished();
  EXPECT_THAT(launches_,
              ElementsAre(ElementsAre(1), ElementsAre(2, 3), ElementsAre(4), ElementsAre(5)));
}

TEST_F(BatcherTest, BatchesWhatIsSubmittedTogether) {
  batcher_.Submit({&Make(1), &Make(1)});
  EXPECT_THAT(launches_, ElementsAre(ElementsAre(1, 2)));
}

TEST_F(BatcherTest, HeldItemsGoWithTheNextLaunch) {
  batcher_.Hold({&Make(1)});
  EXPECT_THAT(launches_, IsEmpty());
  Submit(1);
  EXPECT_THAT(launches_, ElementsAre(ElementsAre(1, 2)));
}

TEST_F(BatcherTest, NeverLaunchesWhatIsAbandonedAndKeepsItsSlot) {
  Submit(1);
  Submit(1).abandoned = true;
  EXPECT_THAT(dropped_, IsEmpty());
  batcher_.Finished();
  Submit(1);
  EXPECT_THAT(dropped_, ElementsAre(2));
  EXPECT_THAT(launches_, ElementsAre(ElementsAre(1), ElementsAre(3)));
}

}  // namespace
}  // namespace lanewise::server
