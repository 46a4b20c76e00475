#include "server/tensor_service.h"

#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "grpcpp/impl/server_callback_handlers.h"
#include "server/decode.h"
#include "server/describe.h"
#include "server/evaluate.h"
#include "server/unary_call.h"

namespace lanewise::server {
namespace {

class EvaluateCall final : public UnaryCall {
 public:
  using UnaryCall::UnaryCall;

 private:
  void Handle(grpc::ByteBuffer& request, Gate::Slot slot) override {
    absl::StatusOr<Admitted> admitted = DecodeAndAdmit(request);
    request.Clear();
    slot.reset();
    if (!admitted.ok()) return Fail(admitted.status());
    std::vector<std::unique_ptr<Task>> tasks;
    tasks.push_back(std::move(admitted->task));
    admitted->queue->Submit(std::move(tasks));
  }

  absl::StatusOr<Admitted> DecodeAndAdmit(grpc::ByteBuffer& bytes) {
    v1::EvaluateRequest request;
    ABSL_RETURN_IF_ERROR(Decode(bytes, request));
    return Admit(engine(), request, interest(), [this](absl::StatusOr<Reply> reply) {
      reply.ok() ? Succeed(reply->message, std::move(reply->memory)) : Fail(reply.status());
    });
  }
};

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
  explicit TensorService(const Engine& engine) : engine_(engine) {
    Add<EvaluateCall>("/lanewise.v1.TensorService/Evaluate");
    Add<ListOpsCall>("/lanewise.v1.TensorService/ListOps");
    Add<GetServerInfoCall>("/lanewise.v1.TensorService/GetServerInfo");
  }

 private:
  template <class Call>
  void Add(const char* path) {
    using grpc::internal::RpcMethod;
    using Handler = grpc::internal::CallbackBidiHandler<grpc::ByteBuffer, grpc::ByteBuffer>;
    AddMethod(new grpc::internal::RpcServiceMethod(path, RpcMethod::BIDI_STREAMING, nullptr));
    MarkMethodRawCallback(methods_++, new Handler([this](grpc::CallbackServerContext* context) {
                            return (new Call(engine_, *context))->Start();
                          }));
  }

  const Engine& engine_;
  int methods_ = 0;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeTensorService(const Engine& engine) {
  return std::make_unique<TensorService>(engine);
}

}  // namespace lanewise::server
