// What an evaluation takes and gives.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kernels/tensor/tensor.h"

namespace lanewise::client {

// The numbers are those of the wire contract.
enum class Device : uint8_t { kAuto, kCpu, kCuda };

struct Request {
  std::string expression;
  // Host tensors. They are sent without a copy, so they must not change during the call.
  std::map<std::string, Tensor> inputs;
  Device device = Device::kAuto;
};

struct Reply {
  std::vector<Tensor> outputs;
  Device device = Device::kAuto;
  // The number of requests that shared the launch, this one included.
  uint32_t batch_size = 0;
};

}  // namespace lanewise::client
