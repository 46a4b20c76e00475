// The messages of one operation on a stream.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/pipe.h"
#include "client/request.h"
#include "lanewise/v1/tensor_service.pb.h"

namespace lanewise::client {

// The operation, then the chunks of its inputs. A copy goes on from the same place by itself.
class Upload {
 public:
  Upload(v1::EvaluateStreamRequest operation, const Sources& sources, size_t chunk_bytes);

  // Adds the request and the sources to `evaluate`. Small inputs stay in the first message.
  static Upload OfEvaluation(v1::StreamEvaluate evaluate, Request request, Sources sources,
                             size_t chunk_bytes);
  static Upload OfPut(const std::string& name, const Tensor& tensor, Device device,
                      size_t chunk_bytes);

  bool HasNext() const { return !opened_ || !unsent_.empty(); }

  // Replaces `message`, but for its id. Fails if a source does.
  absl::Status Next(v1::EvaluateStreamRequest& message);

 private:
  struct Input {
    std::string name;
    Source source;
    size_t sent = 0;
  };

  v1::EvaluateStreamRequest operation_;
  bool opened_ = false;
  std::vector<Input> unsent_;
  size_t chunk_bytes_;
};

}  // namespace lanewise::client
