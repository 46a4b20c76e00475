// The ways to send a load's requests.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "client/options.h"
#include "client/request.h"

namespace lanewise::cli {

struct Sample {
  client::Request request;
  // What each reply must equal, bit for bit.
  std::optional<std::vector<Tensor>> expected;
};

// How a call ended.
struct Observation {
  absl::Status status;
  std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();
  uint32_t batch_size = 0;
  bool on_cuda = false;
  bool mismatch = false;
  uint64_t bytes_received = 0;
};

// Thread-safe. It is destroyed only once its calls have ended.
class Caller {
 public:
  class Listener {
   public:
    // May start another call.
    virtual void OnEnd(const Observation& observation) = 0;

   protected:
    ~Listener() = default;
  };

  virtual ~Caller() = default;

  // Sends the sample with this index. `listener` is told of its end, on another thread.
  virtual void Start(size_t sample, Listener& listener) = 0;
};

using Callers = std::vector<std::unique_ptr<Caller>>;

// Plain Evaluate calls, as cheaply as gRPC allows: a caller, with its thread, for each connection.
// `samples` must outlast the callers.
absl::StatusOr<Callers> UnaryCallers(const client::ConnectionOptions& connection, int connections,
                                     absl::Span<const Sample> samples);

// One caller, which uses the client library as any program would.
absl::StatusOr<Callers> LibraryCallers(const client::ConnectionOptions& connection, int connections,
                                       absl::Span<const Sample> samples);

}  // namespace lanewise::cli
