// The C++ client of a Lanewise server.
#pragma once

#include <future>
#include <memory>

#include "absl/status/statusor.h"
#include "client/options.h"
#include "client/request.h"
#include "client/stream.h"

namespace lanewise::v1 {
class GetServerInfoResponse;
class ListOpsResponse;
}  // namespace lanewise::v1

namespace lanewise::client {

// Thread-safe; share one, since only calls on the same client can be coalesced.
//
// Small calls that overlap share messages, large ones go in chunks, and UNAVAILABLE is retried.
// None of this shows in a result: each call has its own status and its own deadline.
class Client {
 public:
  // Fails if the target stays silent. If it refuses, calls fail and say why.
  static absl::StatusOr<Client> Connect(const ConnectionOptions& connection = {},
                                        const ClientOptions& options = {});

  Client(Client&&) noexcept;
  Client& operator=(Client&&) noexcept;
  // Waits for the calls in flight, so it must not run in a callback.
  ~Client();

  absl::StatusOr<Reply> Evaluate(Request request) const;

  // Calls `done` once: on one of the library's threads or, if the request cannot be sent at all,
  // before returning. It may start more calls, but must not wait: other calls' replies are behind.
  void EvaluateAsync(Request request, Callback done) const;
  std::future<absl::StatusOr<Reply>> EvaluateAsync(Request request) const;

  // The stream may outlive the client.
  Stream OpenStream() const;

  // The callers of these include lanewise/v1/tensor_service.pb.h.
  absl::StatusOr<v1::ListOpsResponse> ListOps() const;
  absl::StatusOr<v1::GetServerInfoResponse> GetServerInfo() const;

  // Whether any connection is up now.
  bool IsConnected() const;

 private:
  struct Parts;

  explicit Client(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace lanewise::client
