// Evaluates an expression, then fits a Poisson mean to counts that cross the wire only once.
// Usage: lanewise-example-evaluate [HOST:PORT]
#include <cstdint>
#include <iostream>

#include "absl/status/status_macros.h"
#include "client/client.h"
#include "client/values.h"

namespace {

using lanewise::Tensor;
using lanewise::client::Client;
using lanewise::client::Reply;
using lanewise::client::Stream;
using lanewise::client::TensorOf;
using lanewise::client::ValuesOf;

absl::Status Run(const char* target) {
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Connect({.target = target}));

  const Tensor x = TensorOf<float>({1, 2, 3});
  ABSL_ASSIGN_OR_RETURN(const Reply reply, client.Evaluate({.expression = "digamma(x) * scale",
                                                            .inputs = {{"x", x}},
                                                            .scalars = {{"scale", 0.5}}}));
  for (const float y : ValuesOf<float>(reply.outputs[0])) std::cout << y << '\n';

  Stream stream = client.OpenStream();
  ABSL_RETURN_IF_ERROR(stream.Put("counts", TensorOf<int64_t>({2, 4, 3, 3})));
  for (const double mu : {2, 3, 4}) {
    ABSL_ASSIGN_OR_RETURN(const Reply fit,
                          stream.Evaluate({.expression = "sum(k * log(mu) - mu - lgamma(k + 1))",
                                           .scalars = {{"mu", mu}}},
                                          {{"k", "counts"}}));
    std::cout << "mu " << mu << ": " << ValuesOf<double>(fit.outputs[0])[0] << '\n';
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status = Run(argc > 1 ? argv[1] : "127.0.0.1:50051");
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
