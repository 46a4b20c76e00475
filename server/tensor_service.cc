#include "server/tensor_service.h"

#include "server/describe.h"
#include "server/evaluate_calls.h"
#include "server/raw_service.h"
#include "server/unary_call.h"

namespace lanewise::server {
namespace {

// The requests of these two have no fields.
class ListOpsCall final : public UnaryCall {
 public:
  using UnaryCall::UnaryCall;

 private:
  void Handle(grpc::ByteBuffer& request, Gate::Slot /*slot*/) override {
    request.Clear();
    Succeed(DescribeOps());
  }
};

class GetServerInfoCall final : public UnaryCall {
 public:
  using UnaryCall::UnaryCall;

 private:
  void Handle(grpc::ByteBuffer& request, Gate::Slot /*slot*/) override {
    request.Clear();
    Succeed(DescribeServer(engine()));
  }
};

}  // namespace

std::unique_ptr<RawService> MakeTensorService(const Engine& engine, Streams& streams) {
  auto service = std::make_unique<RawService>("lanewise.v1.TensorService", engine);
  service->AddUnary<EvaluateCall>("Evaluate");
  service->AddUnary<EvaluateBatchCall>("EvaluateBatch");
  service->AddUnary<ListOpsCall>("ListOps");
  service->AddUnary<GetServerInfoCall>("GetServerInfo");
  service->Add("EvaluateStream",
               [&streams](grpc::CallbackServerContext* context) { return streams.Open(*context); });
  return service;
}

}  // namespace lanewise::server
