// The operation that keeps a tensor.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "server/stream/operation.h"

namespace lanewise::server {

absl::StatusOr<std::unique_ptr<Operation>> StartPut(StreamHost& host, const v1::Put& put);

}  // namespace lanewise::server
