// The way of one EvaluateRequest: compile, reserve memory, place, copy in, and later reply.
#pragma once

#include <memory>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "lanewise/v1/tensor_service.pb.h"
#include "server/engine.h"

namespace lanewise::server {

struct Reply {
  v1::EvaluateResponse message;
  // To be kept until the message has been sent.
  MemoryBudget::Grant memory;
};

using Respond = absl::AnyInvocable<void(absl::StatusOr<Reply>) &&>;

// A request that no longer needs its message.
struct Admitted {
  DeviceQueue* queue;
  std::unique_ptr<Task> task;
};

// Checks the request and copies its tensors in. Once the task has been submitted to its queue,
// `respond` is called once, on any thread; after a failure here it is not.
absl::StatusOr<Admitted> Admit(const Engine& engine, const v1::EvaluateRequest& request,
                               const Interest& interest, Respond respond);

}  // namespace lanewise::server
