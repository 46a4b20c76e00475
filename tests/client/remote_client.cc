// Lets the end-to-end tests drive one long-lived C++ client. Its arguments are options, as
// NAME=VALUE. It reads the kind of a call on each line, and answers with a line for the status.
#include <future>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_split.h"
#include "client/client.h"
#include "client/values.h"
#include "lanewise/v1/tensor_service.pb.h"

namespace lanewise::client {
namespace {

absl::Status ExpectSevens(const absl::StatusOr<Reply>& reply, size_t count) {
  ABSL_RETURN_IF_ERROR(reply.status());
  const std::vector<int> sevens(count, 7);
  return ValuesOf<int>(reply->outputs.at(0)) == absl::MakeSpan(sevens)
             ? absl::OkStatus()
             : absl::DataLossError("wrong values");
}

Request Increment(size_t count) {
  return {.expression = "x + 1", .inputs = {{"x", TensorOf(std::vector(count, 6))}}};
}

absl::Status Call(const std::string& kind, const Client& client, Stream& stream) {
  if (kind == "info") return client.GetServerInfo().status();
  if (kind == "put") return stream.Put("x", TensorOf<int>({6}));
  if (kind == "kept") return ExpectSevens(stream.Evaluate({"x + 1"}, {{"x", "x"}}), 1);
  const size_t count = kind == "chunked" ? 600'000 : 1;
  std::vector<std::future<absl::StatusOr<Reply>>> replies(kind == "batch" ? 32 : 1);
  for (auto& reply : replies) reply = client.EvaluateAsync(Increment(count));
  absl::Status status;
  for (auto& reply : replies) status.Update(ExpectSevens(reply.get(), count));
  return status;
}

absl::StatusOr<Client> Connect(std::map<std::string, std::string> given) {
  ClientOptions options;
  if (given.contains("retries")) options.retry.max_unprompted = std::stoi(given["retries"]);
  return Client::Connect({.target = given["target"],
                          .tls_ca_file = given["tls_ca"],
                          .token_file = given["token_file"],
                          .tls_cert_file = given["tls_cert"],
                          .tls_key_file = given["tls_key"],
                          .tls_server_name = given["tls_server_name"],
                          .insecure = given.contains("insecure")},
                         options);
}

void Answer(const absl::Status& status) {
  std::cout << status.code() << ": " << status.message() << '\n' << std::flush;
}

}  // namespace
}  // namespace lanewise::client

int main(int argc, char** argv) {
  std::map<std::string, std::string> given;
  for (int i = 1; i < argc; ++i) {
    given.insert(
        std::pair<std::string, std::string>(absl::StrSplit(argv[i], absl::MaxSplits('=', 1))));
  }
  const auto client = lanewise::client::Connect(given);
  lanewise::client::Answer(client.status());
  if (!client.ok()) return 0;
  lanewise::client::Stream stream = client->OpenStream();
  for (std::string kind; std::getline(std::cin, kind);) {
    lanewise::client::Answer(lanewise::client::Call(kind, *client, stream));
  }
}
