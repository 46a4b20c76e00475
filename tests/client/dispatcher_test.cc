#include "client/calls/dispatcher.h"

#include <algorithm>
#include <deque>
#include <map>
#include <string>

#include "client/values.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lanewise::client {
namespace {

using absl::Milliseconds;
using absl::Seconds;
using absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::Pair;

const Outcome kFine = {Reply()};
const Outcome kLost = {absl::UnavailableError("lost")};
const Outcome kTooLarge = {absl::ResourceExhaustedError("too large")};

Outcome Busy(absl::Duration pushback) { return {absl::UnavailableError("busy"), pushback}; }

Outcome OfWholeBatch(Outcome outcome) {
  outcome.shared = true;
  return outcome;
}

// Stands in for the network and for time. A call's expression is its name.
class DispatcherTest : public ::testing::Test, Transport, Timer {
 protected:
  struct Sent {
    Route route;
    std::string names;
    absl::Time deadline;
    Done done;
  };

  explicit DispatcherTest(int slots = 1)
      : dispatcher_({.messages_in_flight = slots}, Seconds(60), *this, *this) {}

  void Submit(Request request) {
    const std::string name = request.expression;
    dispatcher_.Submit(std::move(request), [this, name](const absl::StatusOr<Reply>& reply) {
      EXPECT_TRUE(ended_.emplace(name, reply.status().code()).second) << name << " ended twice";
    });
  }

  // A call for each letter.
  void Submit(std::string_view names, Timeout timeout = {}, size_t bytes = 0) {
    for (const char name : names) {
      Submit({.expression = {name},
              .inputs = {{"x", TensorOf(std::vector<uint8_t>(bytes))}},
              .timeout = timeout});
    }
  }

  // Answers the oldest message.
  void Answer(std::vector<Outcome> outcomes) {
    ASSERT_FALSE(sent_.empty());
    ASSERT_EQ(outcomes.size(), sent_.front().names.size());
    Done done = std::move(sent_.front().done);
    sent_.pop_front();
    std::move(done)(std::move(outcomes));
  }

  void AnswerAll(const Outcome& outcome) {
    Answer(std::vector(sent_.empty() ? 0 : sent_.front().names.size(), outcome));
  }

  // Ticks only when the dispatcher has asked for it.
  void Pass(absl::Duration time) {
    const absl::Time end = now_ + time;
    while (wake_at_ <= end) {
      now_ = std::max(now_, std::exchange(wake_at_, absl::InfiniteFuture()));
      dispatcher_.Tick();
    }
    now_ = end;
  }

  // Such as "unary a, batch bc".
  std::string InFlight() const {
    constexpr const char* kRoutes[] = {"batch ", "unary ", "stream "};
    std::string text;
    for (const Sent& message : sent_) {
      text +=
          (text.empty() ? "" : ", ") + (kRoutes[static_cast<int>(message.route)] + message.names);
    }
    return text;
  }

  absl::Time now_;
  std::deque<Sent> sent_;
  std::map<std::string, StatusCode> ended_;
  Dispatcher dispatcher_;

 private:
  void Send(Route route, absl::Span<const Request* const> requests, absl::Time deadline,
            Done done) override {
    std::string names;
    for (const Request* request : requests) names += request->expression;
    sent_.push_back({route, names, deadline, std::move(done)});
  }
  absl::Time Now() override { return now_; }
  void WakeAt(absl::Time time) override { wake_at_ = time; }

  absl::Time wake_at_ = absl::InfiniteFuture();
};

class TwoSlotTest : public DispatcherTest {
 protected:
  TwoSlotTest() : DispatcherTest(2) {}
};

TEST_F(DispatcherTest, ALoneCallLeavesAtOnceAndThoseThatQueueLeaveTogether) {
  Submit("abcd");
  EXPECT_EQ(InFlight(), "unary a");
  AnswerAll(kFine);
  EXPECT_EQ(InFlight(), "batch bcd");
  Answer({kFine, {absl::InvalidArgumentError("wrong")}, kFine});
  EXPECT_THAT(ended_,
              ElementsAre(Pair("a", StatusCode::kOk), Pair("b", StatusCode::kOk),
                          Pair("c", StatusCode::kInvalidArgument), Pair("d", StatusCode::kOk)));
  dispatcher_.Drain();
}

TEST_F(TwoSlotTest, CallsAreSharedEvenlyAmongTheMessages) {
  Submit("abcdefgh");
  EXPECT_EQ(InFlight(), "unary a, unary b");
  AnswerAll(kFine);
  AnswerAll(kFine);
  EXPECT_EQ(InFlight(), "batch cdef, batch gh");
}

TEST_F(DispatcherTest, CallsThatCallbacksStartLeaveTogether) {
  dispatcher_.Submit({.expression = "a"}, [this](const absl::StatusOr<Reply>&) { Submit("bc"); });
  AnswerAll(kFine);
  EXPECT_EQ(InFlight(), "batch bc");
}

TEST_F(DispatcherTest, ABatchIsBoundedInBytesAndInCalls) {
  Submit("abcdefghijk", {}, 30'000);
  AnswerAll(kFine);
  EXPECT_EQ(InFlight(), "batch bcdefghi");
  AnswerAll(kFine);
  for (int i = 0; i < 2000; ++i) dispatcher_.Submit({.expression = "z"}, [](const auto&) {});
  AnswerAll(kFine);
  EXPECT_EQ(sent_.front().names.size(), Dispatcher::kMaxBatchCalls);
}

TEST_F(DispatcherTest, LargerCallsTakeTheirOwnRoutesAndNoSlot) {
  Submit("a", {}, 100'000);
  Submit("b", {}, 3 << 20);
  Submit({.expression = "c",
          .inputs = {{"row", TensorOf(std::vector<float>(1000), {1, 1000})},
                     {"column", TensorOf(std::vector<float>(1000), {1000, 1})}}});
  Submit("d");
  EXPECT_EQ(InFlight(), "unary a, stream b, stream c, unary d");
}

TEST_F(DispatcherTest, WhatIsTooLargeForOneRouteTriesTheNext) {
  Submit("abc");
  AnswerAll(kFine);
  Answer({kFine, kTooLarge});
  for (const char* next : {"unary c", "stream c"}) {
    Pass(absl::ZeroDuration());
    EXPECT_EQ(InFlight(), next);
    AnswerAll(kTooLarge);
  }
  EXPECT_EQ(ended_.at("c"), StatusCode::kResourceExhausted);
}

TEST_F(DispatcherTest, ACallThatSpoilsItsBatchFailsAlone) {
  Submit("abc");
  AnswerAll(kFine);
  AnswerAll(OfWholeBatch({absl::InvalidArgumentError("not UTF-8")}));
  Pass(absl::ZeroDuration());
  EXPECT_EQ(InFlight(), "unary b, unary c");
  AnswerAll({absl::InvalidArgumentError("not UTF-8")});
  AnswerAll(kFine);
  EXPECT_EQ(ended_.at("b"), StatusCode::kInvalidArgument);
  EXPECT_EQ(ended_.at("c"), StatusCode::kOk);
}

TEST_F(DispatcherTest, WhatCannotBeSentFailsAtOnce) {
  Submit({.expression = "a", .inputs = {{"x", TensorOf<float>({1, 2}, {3})}}});
  Submit({.expression = "b", .inputs = {{"x", TensorOf<float>({1, 2}, {-2})}}});
  Submit("c", absl::ZeroDuration());
  EXPECT_EQ(InFlight(), "");
  EXPECT_THAT(ended_, ElementsAre(Pair("a", StatusCode::kInvalidArgument),
                                  Pair("b", StatusCode::kInvalidArgument),
                                  Pair("c", StatusCode::kDeadlineExceeded)));
}

TEST_F(DispatcherTest, ACallThatTimesOutInTheQueueIsNeverSent) {
  Submit("a");
  Submit("b", Seconds(1));
  Submit("c");
  Pass(Milliseconds(999));
  EXPECT_TRUE(ended_.empty());
  Pass(Milliseconds(1));
  EXPECT_THAT(ended_, ElementsAre(Pair("b", StatusCode::kDeadlineExceeded)));
  AnswerAll(kFine);
  EXPECT_EQ(InFlight(), "unary c");
}

TEST_F(DispatcherTest, EachCallInABatchKeepsItsOwnDeadline) {
  Submit("a");
  Submit("b", Seconds(1));
  Submit("c", Seconds(5));
  Submit("d", Seconds(2));
  AnswerAll(kFine);
  EXPECT_EQ(sent_.front().deadline, now_ + Seconds(5));
  Pass(Seconds(1));
  EXPECT_EQ(ended_.size(), 2);
  Pass(Seconds(1));
  Answer({kFine, kFine, kLost});
  Pass(Seconds(10));
  EXPECT_EQ(InFlight(), "");
  EXPECT_THAT(ended_,
              ElementsAre(Pair("a", StatusCode::kOk), Pair("b", StatusCode::kDeadlineExceeded),
                          Pair("c", StatusCode::kOk), Pair("d", StatusCode::kDeadlineExceeded)));
}

TEST_F(DispatcherTest, OnlyTheRefusedCallIsRetriedAndNotBeforeItsPushback) {
  Submit("abc");
  AnswerAll(kFine);
  Answer({Busy(Seconds(2)), kFine});
  Pass(Milliseconds(1999));
  EXPECT_EQ(InFlight(), "");
  Pass(Milliseconds(1001));
  EXPECT_EQ(InFlight(), "unary b");
  AnswerAll(kFine);
  EXPECT_EQ(ended_.at("b"), StatusCode::kOk);
}

TEST_F(DispatcherTest, ARefusedBatchIsRetriedForThoseWhoHaveTheTime) {
  Submit("ab");
  Submit("c", Seconds(1));
  AnswerAll(kFine);
  AnswerAll(OfWholeBatch(Busy(Seconds(2))));
  EXPECT_EQ(ended_.at("c"), StatusCode::kUnavailable);
  Pass(Seconds(3));
  EXPECT_EQ(InFlight(), "unary b");
}

// Time passes only in sleeps, which return at once.
class SleeplessClock final : public absl::Clock {
 public:
  absl::Time TimeNow() override { return now_; }
  void Sleep(absl::Duration time) override { now_ += time; }
  void SleepUntil(absl::Time time) override { now_ = time; }
  bool AwaitWithDeadline(absl::Mutex*, const absl::Condition& condition, absl::Time) override {
    return condition.Eval();
  }

 private:
  absl::Time now_;
};

// The number of attempts that all end in `outcome`, and the time that they take.
std::pair<int, absl::Duration> Attempts(const Outcome& outcome, const RetryOptions& options = {}) {
  SleeplessClock clock;
  int count = 0;
  const auto attempt = [&] { return ++count, outcome; };
  const absl::Time start = clock.TimeNow();
  EXPECT_EQ(Retrying(options, start + Seconds(60), attempt, clock).status(),
            outcome.reply.status());
  return {count, clock.TimeNow() - start};
}

TEST(Retry, ALostConnectionGetsAFewAttemptsFurtherAndFurtherApart) {
  const auto [count, time] = Attempts(kLost);
  const absl::Duration least = Milliseconds(20 + 40 + 80 + 160 + 320 + 640 + 1000 + 1000);
  EXPECT_EQ(count, 9);
  EXPECT_GT(time, least);
  EXPECT_LT(time, least * 1.5);
}

TEST(Retry, PushbackIsFollowedUntilTheDeadline) {
  const auto [count, time] = Attempts(Busy(Seconds(2)));
  EXPECT_GE(count, 20);
  EXPECT_LE(count, 30);
  EXPECT_GE(time, Seconds(57));
  EXPECT_LT(time, Seconds(60));
}

TEST(Retry, OtherOutcomesAreFinal) {
  EXPECT_EQ(Attempts(kFine).first, 1);
  EXPECT_EQ(Attempts(kTooLarge).first, 1);
  EXPECT_EQ(Attempts(Busy(absl::InfiniteDuration())).first, 1);
  EXPECT_EQ(Attempts(Busy(Seconds(1)), {.on_pushback = false}).first, 1);
  EXPECT_EQ(Attempts(kLost, {.max_unprompted = 0}).first, 1);
}

}  // namespace
}  // namespace lanewise::client
