// Decodes the messages of gRPC's standard services, which hold no more than a name.
#pragma once

#include "kernels/expr/limits.h"
#include "server/codec.h"

namespace lanewise::server {

// Consumes `bytes`.
inline absl::Status DecodeSmall(grpc::ByteBuffer& bytes, google::protobuf::Message& message) {
  constexpr size_t kLargest = 4 << 10;
  if (bytes.Length() <= kLargest) return Decode(bytes, message);
  bytes.Clear();
  return expr::OverLimit("the message", kLargest, "bytes");
}

}  // namespace lanewise::server
