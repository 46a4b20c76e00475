#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "client/cli/io/input.h"
#include "client/cli/load/driver.h"
#include "client/client.h"
#include "kernels/tensor/text.h"

namespace lanewise::cli {
namespace {

// Replies to equal requests cannot show that a server mixed them up, so --verify sends several,
// as far as this much memory allows.
constexpr size_t kMostSamples = 16;
constexpr size_t kSampleBytes = 32 << 20;
constexpr size_t kMessageBytes = size_t{1} << 31;

absl::StatusOr<std::vector<Sample>> MakeSamples(const LoadOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const DType dtype, ParseDType(options.dtype));
  const TensorSpec spec = {dtype, {options.elements}};
  const size_t bytes = spec.bytes() * InputNames(options.expression).size();
  if (bytes >= kMessageBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("inputs of ", bytes, " bytes do not fit one message; lower --elements"));
  }
  std::vector<Sample> samples(
      options.verify ? std::clamp<size_t>(kSampleBytes / (bytes + 1), 1, kMostSamples) : 1);
  uint64_t seed = 0;
  for (Sample& sample : samples) {
    sample.request = {.expression = options.expression, .device = options.device};
    ABSL_ASSIGN_OR_RETURN(sample.request.inputs,
                          RandomInputs(options.expression, spec, options.range, ++seed));
  }
  return samples;
}

// Fails if the load could only repeat one error. A busy or failing server is worth measuring.
absl::Status Probe(const client::Connection& connection, const client::Request& request) {
  absl::Status status = client::Client(connection).Evaluate(request).status();
  const bool hopeless = absl::IsInvalidArgument(status) || absl::IsFailedPrecondition(status) ||
                        absl::IsUnauthenticated(status) || absl::IsUnimplemented(status) ||
                        !connection.IsConnected();
  return hopeless ? status : absl::OkStatus();
}

absl::Status AddExpected(const client::Client& server, std::vector<Sample>& samples) {
  for (Sample& sample : samples) {
    client::Request on_cpu = sample.request;
    on_cpu.device = client::Device::kCpu;
    absl::StatusOr<client::Reply> reply = server.Evaluate(on_cpu);
    ABSL_RETURN_IF_ERROR(InContext("the lone CPU request of --verify", reply.status()));
    sample.expected = std::move(reply->outputs);
  }
  return absl::OkStatus();
}

absl::StatusOr<Tally> RunPhase(std::string_view name, absl::Duration duration,
                               absl::Span<const client::Connection> connections,
                               absl::Span<const Sample> samples, const LoadOptions& options) {
  const auto show = [terminal = isatty(STDERR_FILENO) != 0](const std::string& line) {
    if (terminal) std::cerr << "\r\x1b[K" + line;
  };
  const auto progress = [&](absl::Duration passed, uint64_t ended) {
    show(absl::StrFormat("%s: %.1f of %g s, %d requests", name, absl::ToDoubleSeconds(passed),
                         absl::ToDoubleSeconds(duration), ended));
  };
  absl::StatusOr<Tally> tally = DriveUnary(connections, samples, options, duration, progress);
  show("");
  return tally;
}

absl::Status Verdict(const Tally& tally) {
  if (tally.mismatches > 0) {
    return absl::DataLossError(
        absl::StrCat(tally.mismatches, " replies differ from the lone CPU request's"));
  }
  if (tally.failures.empty()) return absl::OkStatus();
  const auto& [code, commonest] = *std::ranges::max_element(
      tally.failures, {}, [](const auto& entry) { return entry.second.count; });
  return {code, absl::StrCat(tally.Errors(), " requests failed: ", commonest.first_message)};
}

}  // namespace

absl::Status LoadTest(client::ConnectionOptions connection, LoadOptions options) {
  ABSL_ASSIGN_OR_RETURN(std::vector<Sample> samples, MakeSamples(options));
  options.connections = std::min(options.connections, options.concurrency);
  connection.transparent_retries = false;
  std::vector<client::Connection> connections;
  for (int i = 0; i < options.connections; ++i) {
    ABSL_ASSIGN_OR_RETURN(client::Connection opened, client::Connection::Open(connection));
    connections.push_back(std::move(opened));
  }
  ABSL_RETURN_IF_ERROR(Probe(connections[0], samples[0].request));
  if (options.verify) {
    ABSL_RETURN_IF_ERROR(AddExpected(client::Client(connections[0]), samples));
  }

  Tally warmup;
  if (options.warmup > absl::ZeroDuration()) {
    ABSL_ASSIGN_OR_RETURN(warmup,
                          RunPhase("warming up", options.warmup, connections, samples, options));
  }
  ABSL_ASSIGN_OR_RETURN(const Tally tally,
                        RunPhase("measuring", options.duration, connections, samples, options));
  std::cout << (options.json ? JsonReport(options, tally) : TextReport(options, tally));
  // Wrong bits matter whenever they come.
  if (tally.mismatches == 0 && warmup.mismatches > 0) {
    return InContext("during the warm-up", Verdict(warmup));
  }
  return Verdict(tally);
}

}  // namespace lanewise::cli
