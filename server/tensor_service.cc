#include "server/tensor_service.h"

#include <functional>
#include <utility>

#include "grpcpp/impl/server_callback_handlers.h"
#include "server/describe.h"
#include "server/evaluate_calls.h"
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

// Registers its methods as generated code does, but all as streams of bytes: see unary_call.h.
class TensorService final : public grpc::Service {
 public:
  TensorService(const Engine& engine, Streams& streams) : engine_(engine) {
    AddUnary<EvaluateCall>("/lanewise.v1.TensorService/Evaluate");
    AddUnary<EvaluateBatchCall>("/lanewise.v1.TensorService/EvaluateBatch");
    AddUnary<ListOpsCall>("/lanewise.v1.TensorService/ListOps");
    AddUnary<GetServerInfoCall>("/lanewise.v1.TensorService/GetServerInfo");
    Add("/lanewise.v1.TensorService/EvaluateStream",
        [&streams](grpc::CallbackServerContext* context) { return streams.Open(*context); });
  }

 private:
  void Add(const char* path, std::function<RawReactor*(grpc::CallbackServerContext*)> start) {
    using grpc::internal::RpcMethod;
    using Handler = grpc::internal::CallbackBidiHandler<grpc::ByteBuffer, grpc::ByteBuffer>;
    AddMethod(new grpc::internal::RpcServiceMethod(path, RpcMethod::BIDI_STREAMING, nullptr));
    MarkMethodRawCallback(methods_++, new Handler(std::move(start)));
  }

  template <class Call>
  void AddUnary(const char* path) {
    Add(path, [this](grpc::CallbackServerContext* context) {
      return (new Call(engine_, *context))->Start();
    });
  }

  const Engine& engine_;
  int methods_ = 0;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeTensorService(const Engine& engine, Streams& streams) {
  return std::make_unique<TensorService>(engine, streams);
}

}  // namespace lanewise::server
