// The way of requests that come whole: compile, reserve memory, place, copy in, and later reply.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "lanewise/v1/tensor_service.pb.h"
#include "server/engine.h"

namespace lanewise::server {

// Gets the memory to keep until the response has been sent, or the failure.
using Respond = absl::AnyInvocable<void(absl::StatusOr<MemoryBudget::Grant>) &&>;

// The requests of one message, whose replies share one message too.
class Admission {
 public:
  Admission(const Engine& engine, const Interest& interest)
      : engine_(engine), interest_(interest), reply_room_(engine.limits.message_bytes) {}

  // Checks a request and copies its tensors in; it then needs `request` no more. Unless this fails,
  // `response` is filled and `respond` called once, on any thread, after Submit.
  absl::Status Add(const v1::EvaluateRequest& request, v1::EvaluateResponse& response,
                   Respond respond);

  void Submit() &&;

 private:
  absl::Status TryAdd(const v1::EvaluateRequest& request, v1::EvaluateResponse& response,
                      Respond respond);
  absl::Status CheckReply(size_t bytes, bool typed) const;
  absl::Duration Patience() const;

  const Engine& engine_;
  const Interest& interest_;
  size_t reply_room_;
  absl::InlinedVector<std::pair<DeviceQueue*, std::vector<std::unique_ptr<Task>>>, 2> tasks_;
};

}  // namespace lanewise::server
