#include <algorithm>
#include <iostream>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "client/cli/io/input.h"
#include "client/cli/io/progress.h"
#include "client/cli/load/driver.h"
#include "client/client.h"
#include "kernels/tensor/text.h"

namespace lanewise::cli {
namespace {

// Replies to equal requests cannot show that a server mixed them up, so --verify sends several of
// each kind, as far as this much memory allows.
constexpr size_t kMostRounds = 16;
constexpr size_t kSampleBytes = 32 << 20;
constexpr size_t kMessageBytes = size_t{1} << 31;

// Adds a sample for each expression at each size. Gives the bytes of their inputs.
absl::StatusOr<size_t> AddRound(const LoadOptions& options, std::vector<Sample>& samples) {
  ABSL_ASSIGN_OR_RETURN(const DType dtype, ParseDType(options.dtype));
  size_t total = 0;
  for (const int64_t elements : options.elements) {
    const TensorSpec spec = {dtype, {elements}};
    for (const std::string& expression : options.expressions) {
      const size_t bytes = spec.bytes() * InputNames(expression).size();
      if (bytes >= kMessageBytes && options.mode == "unary") {
        return absl::InvalidArgumentError(
            absl::StrCat("inputs of ", bytes,
                         " bytes do not fit one message; lower --elements, or use "
                         "--mode coalesced"));
      }
      total += bytes;
      samples.push_back({{.expression = expression, .device = options.device}});
      ABSL_ASSIGN_OR_RETURN(samples.back().request.inputs,
                            RandomInputs(expression, spec, options.range, samples.size()));
    }
  }
  return total;
}

absl::StatusOr<std::vector<Sample>> MakeSamples(const LoadOptions& options) {
  std::vector<Sample> samples;
  ABSL_ASSIGN_OR_RETURN(const size_t bytes, AddRound(options, samples));
  const size_t rounds = options.verify ? std::min(kSampleBytes / (bytes + 1), kMostRounds) : 1;
  for (size_t i = 1; i < rounds; ++i) ABSL_RETURN_IF_ERROR(AddRound(options, samples).status());
  return samples;
}

// Fails if the load could only repeat one error. A busy or failing server is worth measuring.
absl::Status Probe(const client::Client& server, const client::Request& request) {
  absl::Status status = server.Evaluate(request).status();
  // If only the health checks failed, the second try goes without them.
  if (absl::IsUnavailable(status) && !server.IsConnected()) {
    status = server.Evaluate(request).status();
  }
  const bool hopeless = absl::IsInvalidArgument(status) || absl::IsFailedPrecondition(status) ||
                        absl::IsUnauthenticated(status) || absl::IsUnimplemented(status) ||
                        !server.IsConnected();
  return hopeless ? status : absl::OkStatus();
}

absl::Status AddExpected(const client::Client& server, Sample& sample) {
  client::Request on_cpu = sample.request;
  on_cpu.device = client::Device::kCpu;
  absl::StatusOr<client::Reply> reply = server.Evaluate(on_cpu);
  ABSL_RETURN_IF_ERROR(InContext("the lone CPU request of --verify", reply.status()));
  sample.expected = std::move(reply->outputs);
  return absl::OkStatus();
}

// Sends lone requests, each in one message if the server takes that.
absl::Status Rehearse(const client::ConnectionOptions& connection, const LoadOptions& options,
                      std::vector<Sample>& samples) {
  const client::ClientOptions plain = {.stream_bytes = kMessageBytes,
                                       .retry = {.on_pushback = false, .max_unprompted = 0}};
  ABSL_ASSIGN_OR_RETURN(const client::Client server, client::Client::Connect(connection, plain));
  for (size_t i = 0; i < options.expressions.size(); ++i) {
    ABSL_RETURN_IF_ERROR(Probe(server, samples[i].request));
  }
  if (!options.verify) return absl::OkStatus();
  // These must succeed, also while others overload the server.
  ABSL_ASSIGN_OR_RETURN(const client::Client patient,
                        client::Client::Connect(connection, {.stream_bytes = kMessageBytes}));
  for (Sample& sample : samples) ABSL_RETURN_IF_ERROR(AddExpected(patient, sample));
  return absl::OkStatus();
}

Tally RunPhase(std::string_view name, const Callers& callers, absl::Span<const Sample> samples,
               const Pace& pace) {
  if (pace.duration == absl::ZeroDuration()) return {};
  Tally tally = Drive(callers, samples, pace, [&](absl::Duration passed, uint64_t ended) {
    ShowStatus(absl::StrFormat("%s, %d in flight: %.1f of %g s, %d requests", name,
                               pace.concurrency, absl::ToDoubleSeconds(passed),
                               absl::ToDoubleSeconds(pace.duration), ended));
  });
  ShowStatus("");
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

absl::Status LoadTest(const client::ConnectionOptions& connection, const LoadOptions& options) {
  ABSL_ASSIGN_OR_RETURN(std::vector<Sample> samples, MakeSamples(options));
  ABSL_RETURN_IF_ERROR(Rehearse(connection, options, samples));
  const auto open = options.mode == "unary" ? UnaryCallers : LibraryCallers;
  ABSL_ASSIGN_OR_RETURN(const Callers callers,
                        open(connection, options.MostConnections(), samples));
  Tally warmups;
  Tally measured;
  std::vector<Tally> tallies;
  for (const int concurrency : options.concurrencies) {
    warmups.Merge(
        RunPhase("warming up", callers, samples, {concurrency, options.rate, options.warmup}));
    tallies.push_back(
        RunPhase("measuring", callers, samples, {concurrency, options.rate, options.duration}));
    measured.Merge(tallies.back());
  }
  std::cout << (options.json ? JsonReport(options, tallies) : TextReport(options, tallies));
  // Wrong bits matter whenever they come.
  if (measured.mismatches == 0 && warmups.mismatches > 0) {
    return InContext("during the warm-up", Verdict(warmups));
  }
  return Verdict(measured);
}

}  // namespace lanewise::cli
