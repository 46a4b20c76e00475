// What a client sends on a stream, and a plain model of what it should get back.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "kernels/tensor/tensor.h"
#include "lanewise/v1/tensor_service.pb.h"
#include "tests/fuzz/choices.h"

namespace lanewise::fuzz {

struct ScriptedOperation {
  // The same operation with every chunked tensor in one piece.
  v1::EvaluateStreamRequest whole;
  // Its first message, then its chunks.
  std::vector<v1::EvaluateStreamRequest> messages;
  // Whether chunks are missing, too many or misnamed.
  bool botched = false;
};

// Their ids count from 0.
std::vector<ScriptedOperation> AnyScript(Choices& choices);

// Runs operations one after the other, each of them whole.
class StreamModel {
 public:
  // The outputs that it gives or keeps, or why it fails.
  absl::StatusOr<std::vector<Tensor>> Foresee(const v1::EvaluateStreamRequest& operation) const;

  // The operation has succeeded, with what Foresee gave.
  void Commit(const v1::EvaluateStreamRequest& operation, const std::vector<Tensor>& outputs);

 private:
  absl::StatusOr<std::vector<Tensor>> Find(const std::string& name) const;
  absl::StatusOr<std::vector<Tensor>> ForeseeEvaluate(const v1::StreamEvaluate& evaluate) const;
  absl::StatusOr<std::vector<Tensor>> ForeseeFetch(const std::string& name) const;

  std::map<std::string, Tensor> kept_;
};

}  // namespace lanewise::fuzz
