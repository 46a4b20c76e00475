// The library against a real server.
#include <atomic>
#include <future>
#include <numeric>
#include <optional>
#include <thread>

#include "client/client.h"
#include "client/values.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lanewise/v1/tensor_service.pb.h"
#include "tests/client/server_process.h"

namespace lanewise::client {
namespace {

using absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr int kMillion = 1'000'000;
const Request kSmall = {.expression = "1 + 1"};

// `first`, `first` + 1 and so on.
Tensor Ramp(Shape shape, int32_t first = 0) {
  std::vector<int32_t> values(ElementCount(shape));
  std::ranges::iota(values, first);
  return TensorOf(std::move(values), std::move(shape));
}

bool Equal(const Tensor& a, const Tensor& b) {
  return a.spec == b.spec && ValuesOf<int32_t>(a) == ValuesOf<int32_t>(b);
}

// "x + offset" on a ramp of `count`.
Request Shift(int count, int offset) {
  return {.expression = "x + offset",
          .inputs = {{"x", Ramp({count})}},
          .int_scalars = {{"offset", offset}}};
}

::testing::AssertionResult IsRamp(const absl::StatusOr<Reply>& reply, Shape shape, int first) {
  if (!reply.ok()) return ::testing::AssertionFailure() << reply.status();
  return ::testing::AssertionResult(Equal(reply->outputs.at(0), Ramp(std::move(shape), first)));
}

// A message may have 16 MiB.
class LibraryTest : public ::testing::Test {
 protected:
  Client Connect(const ClientOptions& options = {}) {
    return Client::Connect({.target = server_->target()}, options).value();
  }

  void Restart() {
    const std::string target = server_->target();
    server_.emplace("64MiB", target);
  }

  std::optional<ServerProcess> server_{"64MiB"};
  const Client client_ = Connect();
};

TEST_F(LibraryTest, EvaluatesWithScalars) {
  const Reply reply =
      client_
          .Evaluate({.expression = "x * half, k + big",
                     .inputs = {{"x", TensorOf<float>({1, 3})}, {"k", TensorOf<int64_t>({1}, {})}},
                     .scalars = {{"half", 0.5}},
                     .int_scalars = {{"big", int64_t{1} << 60}},
                     .device = Device::kCpu})
          .value();
  EXPECT_THAT(ValuesOf<float>(reply.outputs.at(0)), ElementsAre(0.5, 1.5));
  EXPECT_THAT(ValuesOf<int64_t>(reply.outputs.at(1)), ElementsAre((int64_t{1} << 60) + 1));
  EXPECT_EQ(reply.device, Device::kCpu);
  EXPECT_EQ(client_.GetServerInfo().value().limits().message_bytes(), 16 << 20);
}

TEST_F(LibraryTest, CoalescedCallsKeepTheirOwnResults) {
  std::vector<std::future<absl::StatusOr<Reply>>> replies;
  server_->Freeze();
  for (int i = 0; i < 3000; ++i) {
    Request request = Shift(i % 50, i);
    if (i % 7 == 0) request.expression = i == 700 ? "not UTF-8: \xFF" : "x +";
    replies.push_back(client_.EvaluateAsync(request));
  }
  server_->Thaw();
  uint32_t largest_launch = 0;
  for (int i = 0; i < 3000; ++i) {
    const absl::StatusOr<Reply> reply = replies[i].get();
    if (i % 7 == 0) {
      ASSERT_EQ(reply.status().code(), StatusCode::kInvalidArgument) << i;
    } else {
      ASSERT_TRUE(IsRamp(reply, {i % 50}, i));
      largest_launch = std::max(largest_launch, reply->batch_size);
    }
  }
  EXPECT_GT(largest_launch, 4);
}

TEST_F(LibraryTest, ManyThreadsShareAClientOnEveryRoute) {
  const Client client = Connect({.connections = 2, .stream_bytes = 200'000, .chunk_bytes = 50'001});
  std::vector<std::jthread> threads;
  threads.reserve(12);
  for (int thread = 0; thread < 12; ++thread) {
    threads.emplace_back([&client, thread] {
      for (const int count : {1, 0, 100, 20'000, 5, 100'000, 60'000, 1000}) {
        EXPECT_TRUE(IsRamp(client.Evaluate(Shift(count, thread)), {count}, thread));
      }
    });
  }
}

TEST_F(LibraryTest, DestructionWaitsForCallsAndForThoseThatTheyStart) {
  std::atomic<int> succeeded = 0;
  {
    const Client client = Connect();
    for (int i = 0; i < 100; ++i) {
      client.EvaluateAsync(kSmall, [&](const absl::StatusOr<Reply>&) {
        client.EvaluateAsync(kSmall, [&](const absl::StatusOr<Reply>& r) { succeeded += r.ok(); });
      });
    }
  }
  EXPECT_EQ(succeeded, 100);
}

TEST_F(LibraryTest, ATensorMayBeLargerThanTheServersMemory) {
  EXPECT_TRUE(IsRamp(client_.Evaluate(Shift(20 * kMillion, 3)), {20 * kMillion}, 3));
}

TEST_F(LibraryTest, WhatOneMessageCannotHoldGoesInChunks) {
  const Client unaware = Connect({.stream_bytes = size_t{1} << 30});
  EXPECT_TRUE(IsRamp(unaware.Evaluate(Shift(5 * kMillion, 1)), {5 * kMillion}, 1));
  const Request outer = {.expression = "rows * 2000 + columns",
                         .inputs = {{"rows", Ramp({2500, 1})}, {"columns", Ramp({2000})}}};
  EXPECT_TRUE(IsRamp(unaware.Evaluate(outer), {2500, 2000}, 0));
  EXPECT_TRUE(IsRamp(client_.Evaluate(outer), {2500, 2000}, 0));
}

TEST_F(LibraryTest, AnErrorLateInAChunkedCallFailsIt) {
  const Request request = {.expression = "7 // x",
                           .inputs = {{"x", Ramp({4 * kMillion}, -3 * kMillion)}}};
  EXPECT_EQ(client_.Evaluate(request).status().code(), StatusCode::kInvalidArgument);
}

TEST_F(LibraryTest, EveryRouteKeepsItsDeadline) {
  server_->Freeze();
  for (const int count : {1, 100'000, 4 * kMillion}) {
    Request request = Shift(count, 0);
    request.timeout = absl::Milliseconds(20);
    EXPECT_THAT(client_.Evaluate(request).status().ToString(), HasSubstr("within 20ms"));
  }
  server_->Thaw();
  EXPECT_TRUE(client_.Evaluate(kSmall).ok());
}

TEST_F(LibraryTest, CallsOutliveARestart) {
  const Client patient = Connect({.retry = {.max_unprompted = 100}});
  Stream empty = patient.OpenStream();
  ASSERT_TRUE(empty.Evaluate(kSmall).ok());
  server_->Freeze();
  auto small = patient.EvaluateAsync(Shift(3, 1));
  auto large = patient.EvaluateAsync(Shift(kMillion, 1));
  Restart();
  EXPECT_TRUE(IsRamp(small.get(), {3}, 1));
  EXPECT_TRUE(IsRamp(large.get(), {kMillion}, 1));
  EXPECT_EQ(empty.Evaluate(kSmall).status(), absl::OkStatus());
}

TEST_F(LibraryTest, AStreamKeepsTensors) {
  Stream stream = client_.OpenStream();
  for (const int count : {0, 3, kMillion}) {
    ASSERT_EQ(stream.Put("ramp", Ramp({count})), absl::OkStatus());
    EXPECT_TRUE(IsRamp(stream.Evaluate({.expression = "x + 1"}, {{"x", "ramp"}}), {count}, 1));
    const Request step = {.expression = "x + 2, y - x", .inputs = {{"y", Ramp({count}, 5)}}};
    const TensorSpec spec = {DType::kInt32, {count}};
    EXPECT_THAT(stream.Keep({"ramp", "fives"}, step, {{"x", "ramp"}}).value(),
                ElementsAre(spec, spec));
    EXPECT_TRUE(Equal(stream.Fetch("ramp").value(), Ramp({count}, 2)));
    const Reply sum = stream.Evaluate({.expression = "sum(x)"}, {{"x", "fives"}}).value();
    EXPECT_THAT(ValuesOf<int64_t>(sum.outputs.at(0)), ElementsAre(5 * count));
  }
  EXPECT_EQ(stream.Drop("ramp"), absl::OkStatus());
  EXPECT_EQ(stream.Fetch("ramp").status().code(), StatusCode::kNotFound);
  EXPECT_EQ(client_.OpenStream().Fetch("fives").status().code(), StatusCode::kNotFound);
}

TEST_F(LibraryTest, ARefusalLeavesTheStreamAsItWas) {
  Stream stream = client_.OpenStream();
  ASSERT_TRUE(stream.Put("kept", Ramp({3})).ok());
  Request wrong = Shift(5 * kMillion, 0);
  wrong.expression = "nosuchop(x)";
  EXPECT_THAT(stream.Evaluate(wrong).status().ToString(), HasSubstr("nosuchop"));
  EXPECT_EQ(stream.Put("huge", Ramp({20 * kMillion})).code(), StatusCode::kResourceExhausted);
  EXPECT_TRUE(Equal(stream.Fetch("kept").value(), Ramp({3})));
}

TEST_F(LibraryTest, KeptTensorsAreReportedLostAfterATimeoutOrARestart) {
  Stream timed_out = client_.OpenStream();
  Stream cut_off = client_.OpenStream();
  ASSERT_TRUE(timed_out.Put("a", Ramp({3})).ok() && cut_off.Put("a", Ramp({3})).ok());
  server_->Freeze();
  EXPECT_EQ(timed_out.Fetch("a", absl::Milliseconds(20)).status().code(),
            StatusCode::kDeadlineExceeded);
  Restart();
  EXPECT_EQ(timed_out.Fetch("a").status().code(), StatusCode::kAborted);
  EXPECT_EQ(cut_off.Fetch("a").status().code(), StatusCode::kAborted);
}

TEST_F(LibraryTest, APipeStopsAtTheFailureOfItsSource) {
  const Source whole = SourceOf(Ramp({kMillion}));
  Source failing = whole;
  failing.read = [&](size_t offset, size_t size) {
    return offset < 2 << 20 ? whole.read(offset, size) : absl::DataLossError("bad disk");
  };
  Stream stream = client_.OpenStream();
  TensorSink spoilt;
  EXPECT_EQ(stream.Pipe({.expression = "x + 1"}, {{"x", failing}}, spoilt),
            absl::DataLossError("bad disk"));
  TensorSink sink;
  ASSERT_EQ(stream.Pipe({.expression = "x + 1"}, {{"x", whole}}, sink), absl::OkStatus());
  EXPECT_TRUE(Equal(sink.tensors().at(0), Ramp({kMillion}, 1)));
}

}  // namespace
}  // namespace lanewise::client
