// Between messages and their bytes. Tensor data is shared by both, not copied.
#pragma once

#include <vector>

#include "absl/status/status.h"
#include "absl/strings/cord.h"
#include "google/protobuf/message.h"
#include "grpcpp/support/byte_buffer.h"

namespace lanewise::server {

absl::Status Encode(const google::protobuf::Message& message, grpc::ByteBuffer& bytes);

// Consumes `bytes`. A message with too many fields, which would be far larger once parsed, is
// refused before that with RESOURCE_EXHAUSTED.
absl::Status Decode(grpc::ByteBuffer& bytes, google::protobuf::Message& message);

// The entries of a message's `repeated bytes` field, kept apart from it: Protobuf shares the bytes
// of singular fields only, and would copy these.
struct RepeatedBytes {
  int field_number = 0;
  std::vector<absl::Cord> entries;
};

absl::Status Encode(const google::protobuf::Message& message, const RepeatedBytes& apart,
                    grpc::ByteBuffer& bytes);

absl::Status Decode(grpc::ByteBuffer& bytes, google::protobuf::Message& message,
                    RepeatedBytes& apart);

}  // namespace lanewise::server
