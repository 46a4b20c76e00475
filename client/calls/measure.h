// What can be told of a request before it is sent.
#pragma once

#include <cstddef>
#include <string_view>

#include "absl/status/status.h"
#include "client/request.h"

namespace lanewise::client {

// Fails unless the host can read all the bytes that the tensor's spec promises.
absl::Status CheckInput(std::string_view name, const Tensor& tensor);
absl::Status CheckInputs(const Request& request);

// The size of a checked request's message or, if its inputs broadcast to more, about that of its
// reply.
size_t EstimatedBytes(const Request& request);

}  // namespace lanewise::client
