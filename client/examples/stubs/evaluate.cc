// Calls a server with nothing but generated stubs. Usage: lanewise-example-stubs [HOST:PORT]
#include <chrono>
#include <cstdio>
#include <numeric>
#include <print>
#include <string>
#include <string_view>
#include <vector>

#include "grpcpp/grpcpp.h"
#include "lanewise/v1/tensor_service.grpc.pb.h"

int main(int argc, char** argv) {
  // By default, gRPC refuses a reply over 4 MiB.
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(256 << 20);
  lanewise::v1::TensorService::Stub stub(grpc::CreateCustomChannel(
      argc > 1 ? argv[1] : "127.0.0.1:50051", grpc::InsecureChannelCredentials(), arguments));

  std::vector<double> x(1'000'000);  // The wire is little-endian, like x86 and Arm.
  std::ranges::iota(x, 1);
  lanewise::v1::EvaluateRequest request;
  request.set_expression("sqrt(x) * scale");
  (*request.mutable_scalars())["scale"] = 0.5;
  lanewise::v1::Tensor& input = (*request.mutable_inputs())["x"];
  input.set_dtype(lanewise::v1::DTYPE_FLOAT64);
  input.add_shape(std::ssize(x));
  input.set_data(std::string_view(reinterpret_cast<char*>(x.data()), x.size() * sizeof(double)));

  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(1));
  lanewise::v1::EvaluateResponse reply;
  if (const grpc::Status status = stub.Evaluate(&context, request, &reply); !status.ok()) {
    std::println(stderr, "{}", status.error_message());
    return 1;
  }
  const std::string bytes(reply.outputs(0).data());
  std::vector<double> y(bytes.size() / sizeof(double));
  bytes.copy(reinterpret_cast<char*>(y.data()), bytes.size());
  std::println("{} values from {:.1f} to {:.1f}", y.size(), y.front(), y.back());
}
