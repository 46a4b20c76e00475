// The replies to one operation on a stream.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "client/calls/retry.h"
#include "client/pipe.h"
#include "lanewise/v1/tensor_service.pb.h"

namespace lanewise::client {

// Checks the replies, and passes the outputs to a sink.
class Download {
 public:
  // Without a sink, outputs have only their specs.
  explicit Download(Sink* sink) : sink_(sink) {}

  // Fails if the sink does, or if the message breaks the protocol.
  absl::Status Take(const v1::EvaluateStreamResponse& message);

  // Set by the last reply. Its outputs have no buffers.
  std::optional<Outcome>& outcome() { return outcome_; }

  // Whether the sink has been given anything.
  bool begun() const { return begun_; }

 private:
  absl::Status Begin(const google::protobuf::RepeatedPtrField<v1::Tensor>& outputs);
  absl::Status Append(size_t output, const absl::Cord& bytes);
  absl::Status Finish(const v1::Result& result);

  Sink* sink_;
  bool begun_ = false;
  std::vector<TensorSpec> specs_;
  std::vector<size_t> missing_;  // Bytes, for each output.
  std::optional<Outcome> outcome_;
};

}  // namespace lanewise::client
