#include <algorithm>
#include <utility>

#include "absl/status/status_macros.h"
#include "client/cli/load/caller.h"
#include "client/client.h"

namespace lanewise::cli {
namespace {

bool SameTensor(const Tensor& a, const Tensor& b) {
  return a.spec == b.spec &&
         std::equal(a.buffer.data(), a.buffer.data() + a.spec.bytes(), b.buffer.data());
}

Observation Observe(const absl::StatusOr<client::Reply>& reply, const Sample& sample) {
  Observation seen = {reply.status()};
  if (!reply.ok()) return seen;
  seen.batch_size = reply->batch_size;
  seen.on_cuda = reply->device == client::Device::kCuda;
  for (const Tensor& output : reply->outputs) seen.bytes_received += output.spec.bytes();
  seen.mismatch =
      sample.expected && !std::ranges::equal(reply->outputs, *sample.expected, SameTensor);
  return seen;
}

class LibraryCaller final : public Caller {
 public:
  LibraryCaller(client::Client client, absl::Span<const Sample> samples)
      : client_(std::move(client)), samples_(samples) {}

  void Start(size_t index, Listener& listener) override {
    const Sample& sample = samples_[index];
    client_.EvaluateAsync(sample.request,
                          [&sample, &listener](absl::StatusOr<client::Reply> reply) {
                            const Observation seen = Observe(reply, sample);
                            reply = client::Reply();  // The next reply can then reuse its memory.
                            listener.OnEnd(seen);
                          });
  }

 private:
  const client::Client client_;
  const absl::Span<const Sample> samples_;
};

}  // namespace

absl::StatusOr<Callers> LibraryCallers(const client::ConnectionOptions& connection, int connections,
                                       absl::Span<const Sample> samples) {
  ABSL_ASSIGN_OR_RETURN(client::Client client,
                        client::Client::Connect(connection, {.connections = connections}));
  Callers callers;
  callers.push_back(std::make_unique<LibraryCaller>(std::move(client), samples));
  return callers;
}

}  // namespace lanewise::cli
