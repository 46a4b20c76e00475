// A service that registers its methods as generated code does, but all as streams of bytes: see
// unary_call.h.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "grpcpp/impl/server_callback_handlers.h"
#include "grpcpp/impl/service_type.h"
#include "server/unary_call.h"

namespace lanewise::server {

class RawService : public grpc::Service {
 public:
  // `name` is the service's full name, and `engine` outlives this.
  RawService(std::string_view name, const Engine& engine) : name_(name), engine_(engine) {}

  const std::string& name() const { return name_; }

  void Add(std::string_view method,
           std::function<RawReactor*(grpc::CallbackServerContext*)> start) {
    using grpc::internal::RpcMethod;
    using Handler = grpc::internal::CallbackBidiHandler<grpc::ByteBuffer, grpc::ByteBuffer>;
    const std::string& path = paths_.emplace_back(absl::StrCat("/", name_, "/", method));
    AddMethod(
        new grpc::internal::RpcServiceMethod(path.c_str(), RpcMethod::BIDI_STREAMING, nullptr));
    MarkMethodRawCallback(static_cast<int>(paths_.size()) - 1, new Handler(std::move(start)));
  }

  // Each call is a Call(engine, context, arguments...), which is a UnaryCall.
  template <class Call, class... Arguments>
  void AddUnary(std::string_view method, Arguments... arguments) {
    Add(method, [this, arguments...](grpc::CallbackServerContext* context) {
      return (new Call(engine_, *context, arguments...))->Start();
    });
  }

 private:
  const std::string name_;
  const Engine& engine_;
  std::deque<std::string> paths_;  // gRPC keeps pointers into them.
};

}  // namespace lanewise::server
