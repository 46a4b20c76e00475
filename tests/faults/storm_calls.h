// Makes each kind of call, and aborts if any reply that it gets is wrong.
#pragma once

#include <memory>
#include <random>
#include <string>
#include <vector>

#include "grpcpp/channel.h"
#include "lanewise/v1/tensor_service.grpc.pb.h"

namespace lanewise::test {

// Has a connection of its own. Not thread-safe.
class StormCalls {
 public:
  StormCalls(const std::string& target, std::mt19937& random);

  grpc::Status Unary(grpc::ClientContext& context);
  grpc::Status Batch(grpc::ClientContext& context);
  grpc::Status Stream(grpc::ClientContext& context);
  // It ends only when its deadline passes or it is cancelled.
  grpc::Status WatchHealth(grpc::ClientContext& context);

 private:
  struct Case {
    v1::EvaluateRequest request;
    absl::Cord expected;
  };

  const Case& AnyCase();

  std::mt19937& random_;
  const std::shared_ptr<grpc::Channel> channel_;
  v1::TensorService::Stub stub_;
  // Each triples its input. The first is small, and the last is more than a stream's chunk.
  std::vector<Case> cases_;
};

}  // namespace lanewise::test
