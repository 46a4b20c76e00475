#include <unistd.h>

#include <iostream>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/io/input.h"
#include "client/cli/io/npy.h"
#include "client/cli/io/output_file.h"
#include "client/cli/io/print.h"
#include "client/client.h"
#include "kernels/tensor/text.h"

namespace lanewise::cli {
namespace {

absl::Status Save(const std::vector<Tensor>& outputs, const std::vector<std::string>& paths) {
  if (outputs.size() != paths.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat("give one -o for each output: the expression has ", outputs.size(), ", not ",
                     paths.size()));
  }
  std::vector<OutputFile> files;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const absl::StatusOr<std::string> preamble = NpyPreamble(outputs[i].spec);
    ABSL_RETURN_IF_ERROR(InContext(paths[i], preamble.status()));
    files.push_back(
        {paths[i],
         *preamble,
         {reinterpret_cast<const char*>(outputs[i].buffer.data()), outputs[i].spec.bytes()}});
  }
  return WriteFiles(files);
}

}  // namespace

absl::Status Eval(const client::ConnectionOptions& connection, const EvalOptions& options) {
  client::Request request = {.expression = options.expression, .device = options.device};
  ABSL_ASSIGN_OR_RETURN(request.inputs, ReadInputs(options.inputs));
  ABSL_ASSIGN_OR_RETURN(const client::Client server, client::Client::Connect(connection));
  ABSL_ASSIGN_OR_RETURN(const client::Reply reply, server.Evaluate(request));
  if (!options.output_paths.empty()) return Save(reply.outputs, options.output_paths);
  for (const Tensor& output : reply.outputs) {
    PrintTensor(output, /*abbreviate=*/isatty(STDOUT_FILENO) != 0, std::cout);
  }
  return absl::OkStatus();
}

}  // namespace lanewise::cli
