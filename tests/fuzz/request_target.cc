// Bytes decode as Protobuf would have them, into a message of bounded size, or are refused. Each
// request in it is then refused or answered once, with what it gives alone, and frees its memory.
#include <deque>
#include <optional>

#include "proto/convert.h"
#include "server/codec.h"
#include "server/evaluate.h"
#include "tests/fuzz/generate.h"
#include "tests/fuzz/refusal.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/targets.h"

namespace lanewise::fuzz {
namespace {

std::string AnyBatchBytes(Choices& choices, bool damaged) {
  v1::EvaluateBatchRequest batch;
  do {
    *batch.add_requests() = AnyRequest(choices, choices.OneIn(32));
    if (choices.OneIn(4)) *batch.add_requests() = batch.requests(0);
  } while (choices.OneIn(2) && batch.requests_size() < 8);
  std::string bytes = Serialized(batch);
  if (damaged) choices.Damage(bytes);
  if (choices.OneIn(64)) {
    // Empty requests, which grow a hundredfold.
    std::string flood("\x0A\x00", 2);
    while (flood.size() <= 256 << 10) flood += flood;
    return bytes + flood;
  }
  // Only a long message has its fields counted. This unknown one has 2^18 bytes.
  return choices.OneIn(4) ? "\x7A\x80\x80\x10" + std::string(1 << 18, '\0') + bytes : bytes;
}

bool DecodeAnyBatch(Choices& choices, v1::EvaluateBatchRequest& batch) {
  const bool damaged = choices.OneIn(3);
  const std::string bytes = AnyBatchBytes(choices, damaged);
  grpc::ByteBuffer buffer = InSlices(choices, bytes);
  const absl::Status status = server::Decode(buffer, batch);
  ABSL_CHECK_EQ(buffer.Length(), size_t{0});
  if (!status.ok()) CheckStatus(choices, status);
  if (absl::IsResourceExhausted(status)) {
    ABSL_CHECK_GT(bytes.size(), size_t{256 << 10});
    choices.Reach("too many fields");
    return false;
  }
  v1::EvaluateBatchRequest plain;
  const bool valid = plain.ParseFromString(bytes);
  if (!status.ok()) {
    // Damage may make a group, which proto3 does not have, and which a long message is refused for.
    ABSL_CHECK(!valid || (damaged && bytes.size() > 256 << 10)) << status;
    choices.Reach("malformed");
    return false;
  }
  ABSL_CHECK(valid && Serialized(batch) == Serialized(plain));
  ABSL_CHECK_LE(batch.SpaceUsedLong(), 2 * bytes.size() + (64 << 20));
  if (bytes.size() > 256 << 10) choices.Reach("long and valid");
  return true;
}

struct Answer {
  v1::EvaluateResponse response;
  std::optional<absl::StatusOr<MemoryBudget::Grant>> memory;

  void Settle(absl::StatusOr<MemoryBudget::Grant> outcome) {
    ABSL_CHECK(!memory.has_value()) << "a request was answered twice";
    memory.emplace(std::move(outcome));
  }
};

void CheckAnswer(Choices& choices, const Rig& rig, const v1::EvaluateRequest& request,
                 const Answer& answer) {
  ABSL_CHECK(answer.memory.has_value()) << "a request was not answered";
  const absl::Status& status = answer.memory->status();
  CheckStatus(choices, status);
  const absl::StatusOr<std::vector<Tensor>> expected = Reference(request);
  if (!status.ok()) return rig.CheckFailure(status, expected.status());
  ABSL_CHECK_OK(expected.status());
  CheckOutputs(answer.response, *expected);
  if (IsTyped(answer.response.outputs(0))) choices.Reach("typed");
}

void AnswerAll(Choices& choices, Rig& rig, const v1::EvaluateBatchRequest& batch) {
  const server::Interest interest;
  server::Admission admission(rig.engine(), interest);
  std::deque<Answer> answers;
  for (const v1::EvaluateRequest& request : batch.requests()) {
    Answer& answer = answers.emplace_back();
    const absl::Status status = admission.Add(
        request, answer.response, [&answer](auto memory) { answer.Settle(std::move(memory)); });
    if (!status.ok()) answer.Settle(status);
  }
  std::move(admission).Submit();
  while (rig.Step(choices)) {
  }
  size_t reply_bytes = 0;
  for (int i = 0; i < batch.requests_size(); ++i) {
    CheckAnswer(choices, rig, batch.requests(i), answers[i]);
    for (const v1::Tensor& output : answers[i].response.outputs()) {
      reply_bytes += output.data().size();
    }
  }
  // Replies that have yet to be sent are counted.
  ABSL_CHECK_LE(reply_bytes, rig.engine().memory.used());
  ABSL_CHECK_LE(reply_bytes, rig.engine().limits.message_bytes);
}

}  // namespace

void FuzzRequest(Choices& choices) {
  Rig& rig = Rig::Any(choices);
  v1::EvaluateBatchRequest batch;
  if (DecodeAnyBatch(choices, batch)) AnswerAll(choices, rig, batch);
  rig.CheckIdle();
}

}  // namespace lanewise::fuzz
