// The ceiling of the service benchmark: answers Evaluate with its inputs, and copies no tensor.
#include <cstdlib>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>

#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "lanewise/v1/tensor_service.grpc.pb.h"

namespace lanewise {
namespace {

class EchoService final
    : public v1::TensorService::WithCallbackMethod_Evaluate<v1::TensorService::Service> {
  grpc::ServerUnaryReactor* Evaluate(grpc::CallbackServerContext* context,
                                     const v1::EvaluateRequest* request,
                                     v1::EvaluateResponse* response) override {
    for (const auto& [name, tensor] : request->inputs()) *response->add_outputs() = tensor;
    grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
    reactor->Finish(grpc::Status::OK);
    return reactor;
  }
};

int Serve(const std::string& address) {
  EchoService service;
  int port = 0;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &port);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(256 << 20);
  builder.RegisterService(&service);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) return EXIT_FAILURE;
  std::cout << "listening on " << address.substr(0, address.rfind(':')) << ':' << port << '\n'
            << std::flush;
  server->Wait();
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace lanewise

int main(int argc, char** argv) {
  std::string address = "127.0.0.1:0";
  for (int i = 1; i < argc; i += 2) {
    const std::string_view flag = argv[i];
    if (i + 1 == argc || (flag != "--listen" && flag != "--admin-listen")) {
      std::cerr << "usage: lanewise-echo-server [--listen HOST:PORT] [--admin-listen IGNORED]\n";
      return 2;
    }
    if (flag == "--listen") address = argv[i + 1];
  }
  return lanewise::Serve(address);
}
