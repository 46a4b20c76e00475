// What an evaluation takes and gives.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "kernels/tensor/tensor.h"

namespace lanewise::client {

// The numbers are those of the wire contract.
enum class Device : uint8_t { kAuto, kCpu, kCuda };

// How long a call may take, with its waits and retries. Unset: the connection's `call_timeout`.
using Timeout = std::optional<absl::Duration>;

struct Request {
  std::string expression;
  // Host tensors. They are sent without a copy, so they must not change during the call.
  std::map<std::string, Tensor> inputs;
  // Named numbers that act as float literals, and as integer literals.
  std::map<std::string, double> scalars;
  std::map<std::string, int64_t> int_scalars;
  Device device = Device::kAuto;
  Timeout timeout;
};

struct Reply {
  std::vector<Tensor> outputs;
  Device device = Device::kAuto;
  // The number of requests that shared the launch, this one included.
  uint32_t batch_size = 0;
};

using Callback = absl::AnyInvocable<void(absl::StatusOr<Reply>) &&>;

}  // namespace lanewise::client
