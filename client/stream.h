// Tensors that stay on the server, and evaluations whose data need not fit in memory.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/options.h"
#include "client/pipe.h"
#include "client/request.h"

namespace lanewise::client {

class Connection;

// Inputs that are on the server already: each input's name, and the name it is kept under.
using KeptInputs = std::map<std::string, std::string>;

// For one thread at a time; each call blocks. Destroying the stream frees its kept tensors.
//
// A call that the server refuses leaves the stream as it was. A timeout, a lost connection or a
// failure of a source or sink ends it: from then on, if it had kept a tensor, calls give ABORTED.
class Stream {
 public:
  // See Client::OpenStream.
  Stream(const Connection& connection, const ClientOptions& options,
         std::shared_ptr<BufferPool> pool);
  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) noexcept;
  ~Stream();

  // Keeps a host tensor, in place of any other of that name. kAuto is a GPU if there is one.
  absl::Status Put(const std::string& name, const Tensor& tensor, Device device = Device::kAuto,
                   Timeout timeout = {});

  absl::StatusOr<Reply> Evaluate(const Request& request, const KeptInputs& kept = {});

  // Evaluates, and keeps the outputs under `names`, one for each.
  absl::StatusOr<std::vector<TensorSpec>> Keep(const std::vector<std::string>& names,
                                               const Request& request, const KeptInputs& kept = {});

  absl::StatusOr<Tensor> Fetch(const std::string& name, Timeout timeout = {});

  absl::Status Drop(const std::string& name, Timeout timeout = {});

  // Evaluates with more inputs from `sources`, and gives the outputs to `sink` as they come. The
  // timeout bounds each silence rather than the whole. Once `sink` has begun, nothing is retried.
  absl::Status Pipe(const Request& request, const Sources& sources, Sink& sink,
                    const KeptInputs& kept = {});

 private:
  class Runner;

  std::unique_ptr<Runner> runner_;
  size_t chunk_bytes_;
};

}  // namespace lanewise::client
