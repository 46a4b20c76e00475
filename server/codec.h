// Between messages and their bytes. Tensor data is shared by both, not copied.
#pragma once

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "grpcpp/support/byte_buffer.h"

namespace lanewise::server {

absl::Status Encode(const google::protobuf::Message& message, grpc::ByteBuffer& bytes);

// Consumes `bytes`. A message with too many fields, which would be far larger once parsed, is
// refused before that with RESOURCE_EXHAUSTED.
absl::Status Decode(grpc::ByteBuffer& bytes, google::protobuf::Message& message);

}  // namespace lanewise::server
