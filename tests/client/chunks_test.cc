#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "client/values.h"
#include "client/wire/download.h"
#include "client/wire/upload.h"
#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"

namespace lanewise::client {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Upload, SendsBroadcastInputsFirstAndKeepsTheRestLevelWithoutCopies) {
  constexpr int kCount = 1 << 19;
  const Request request = {.inputs = {{"a", TensorOf(std::vector<double>(kCount))},
                                      {"b", TensorOf(std::vector<float>(kCount))},
                                      {"row", TensorOf(std::vector<double>(kCount / 2))},
                                      {"small", TensorOf<float>({1})}}};
  Upload upload = Upload::OfEvaluation({}, request, {}, 1 << 20);
  v1::EvaluateStreamRequest message;
  message.set_id(7);
  ASSERT_TRUE(upload.Next(message).ok());
  EXPECT_TRUE(message.evaluate().request().inputs().contains("small"));
  EXPECT_EQ(message.evaluate().chunked_inputs_size(), 3);
  std::vector<std::string> order;
  while (upload.HasNext() && upload.Next(message).ok()) order.push_back(message.chunk().input());
  EXPECT_THAT(order, ElementsAre("row", "row", "a", "b", "a", "a", "b", "a"));
  EXPECT_EQ(message.id(), 7);
  EXPECT_EQ(static_cast<const void*>(message.chunk().data().TryFlat()->data()),
            request.inputs.at("a").buffer.data() + (3 << 20));
}

TEST(BufferPool, ReusesFreedBlocksThatFit) {
  constexpr size_t kSize = BufferPool::kSmallest;
  auto pool = std::make_shared<BufferPool>(5 * kSize);
  const std::byte* const freed = pool->Allocate(2 * kSize)->data();
  EXPECT_NE(pool->Allocate(kSize)->data(), freed);
  Buffer reused = pool->Allocate(2 * kSize - 1).value();
  EXPECT_EQ(reused.data(), freed);
  EXPECT_EQ(reused.size(), 2 * kSize - 1);
  EXPECT_NE(pool->Allocate(2 * kSize)->data(), freed);
  pool = nullptr;  // The buffer outlives it.
  std::fill_n(reused.data(), reused.size(), std::byte{1});
}

// What a download says of these replies, which are in Protobuf's text format.
std::string Complaint(const std::vector<std::string>& replies) {
  TensorSink sink;
  Download download(&sink);
  for (const std::string& text : replies) {
    v1::EvaluateStreamResponse message;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message));
    if (const absl::Status status = download.Take(message); !status.ok()) return status.ToString();
  }
  return download.outcome().value().reply.status().ToString();
}

TEST(Download, RefusesRepliesThatDoNotAddUp) {
  const std::string header = "header { outputs { dtype: DTYPE_INT16 shape: 2 } }";
  const std::string chunk = "chunk { data: 'ab' }";
  EXPECT_EQ(Complaint({header, chunk, chunk, "result {}"}), "OK");
  EXPECT_THAT(Complaint({header, chunk, "result { status { code: 3 } }"}), HasSubstr("INVALID"));
  EXPECT_THAT(Complaint({header, chunk, "result {}"}), HasSubstr("cut short"));
  EXPECT_THAT(Complaint({header, chunk, chunk, chunk}), HasSubstr("more bytes"));
  EXPECT_THAT(Complaint({header, "chunk { output: 1 data: 'a' }"}), HasSubstr("more bytes"));
  EXPECT_THAT(Complaint({chunk}), HasSubstr("more bytes"));
  EXPECT_THAT(Complaint({header, header}), HasSubstr("twice"));
  EXPECT_THAT(Complaint({"header { outputs { shape: 2 } }"}), HasSubstr("dtype"));
}

}  // namespace
}  // namespace lanewise::client
