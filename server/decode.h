// Parses a request's bytes. Tensor data is shared with them, not copied.
#pragma once

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "grpcpp/support/byte_buffer.h"

namespace lanewise::server {

// Consumes `bytes`. A message with too many fields, which would be far larger once parsed, is
// refused before that with RESOURCE_EXHAUSTED.
absl::Status Decode(grpc::ByteBuffer& bytes, google::protobuf::Message& message);

}  // namespace lanewise::server
