#include <unistd.h>

#include <iostream>
#include <utility>

#include "absl/status/status_macros.h"
#include "client/calls/measure.h"
#include "client/cli/commands.h"
#include "client/cli/io/input.h"
#include "client/cli/io/output_files.h"
#include "client/cli/io/print.h"
#include "client/cli/io/progress.h"
#include "client/client.h"
#include "proto/convert.h"

namespace lanewise::cli {
namespace {

absl::Status EvaluateWhole(const client::Client& server, client::Request request,
                           client::Sink& sink) {
  ABSL_ASSIGN_OR_RETURN(const client::Reply reply, server.Evaluate(std::move(request)));
  std::vector<TensorSpec> specs;
  specs.reserve(reply.outputs.size());
  for (const Tensor& output : reply.outputs) specs.push_back(output.spec);
  ABSL_RETURN_IF_ERROR(sink.Begin(specs));
  for (size_t i = 0; i < specs.size(); ++i) {
    ABSL_RETURN_IF_ERROR(sink.Append(i, CordOf(reply.outputs[i])));
  }
  return absl::OkStatus();
}

absl::Status EvaluateInChunks(const client::Client& server, client::Request request,
                              client::Sources sources, client::Sink& sink) {
  // As sources, large inputs that are in memory count in the bar too.
  std::erase_if(request.inputs, [&sources](const auto& input) {
    return input.second.spec.bytes() > kLargeFileBytes &&
           sources.emplace(input.first, client::SourceOf(input.second)).second;
  });
  ProgressBar bar(sources, sink);
  return server.OpenStream().Pipe(request, sources, bar);
}

}  // namespace

absl::Status Eval(const client::ConnectionOptions& connection, const EvalOptions& options) {
  ABSL_ASSIGN_OR_RETURN(Inputs inputs, ReadInputs(options.inputs));
  OutputFiles files;
  for (const std::string& path : options.output_paths) ABSL_RETURN_IF_ERROR(files.Add(path));
  client::TensorSink to_print;
  client::Sink& sink = options.output_paths.empty() ? static_cast<client::Sink&>(to_print) : files;

  ABSL_ASSIGN_OR_RETURN(const client::Client server,
                        client::Client::Connect(connection, kInteractive));
  client::Request request = {.expression = options.expression,
                             .inputs = std::move(inputs.in_memory),
                             .device = options.device};
  ABSL_RETURN_IF_ERROR(
      inputs.on_disk.empty() && client::EstimatedBytes(request) <= kInteractive.stream_bytes
          ? EvaluateWhole(server, std::move(request), sink)
          : EvaluateInChunks(server, std::move(request), std::move(inputs.on_disk), sink));
  for (const Tensor& output : to_print.tensors()) {
    PrintTensor(output, /*abbreviate=*/isatty(STDOUT_FILENO) != 0, std::cout);
  }
  return files.Commit();
}

}  // namespace lanewise::cli
