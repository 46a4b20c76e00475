// Sends the dispatcher's messages over gRPC.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "client/buffer_pool.h"
#include "client/calls/transport.h"
#include "client/wire/connection.h"

namespace grpc {
class ByteBuffer;
}  // namespace grpc

namespace lanewise::client {

// The bytes of an Evaluate call, which share large inputs' buffers. Fails beyond Protobuf's 2 GiB.
absl::Status Serialise(const Request& request, grpc::ByteBuffer& bytes);

// Thread-safe. Calls back on gRPC's threads.
class GrpcTransport final : public Transport {
 public:
  GrpcTransport(std::vector<Connection> connections, size_t chunk_bytes, BufferPool& pool);
  // Waits until gRPC has let go of every call.
  ~GrpcTransport() override;

  void Send(Route route, absl::Span<const Request* const> requests, absl::Time deadline,
            Done done) override;

  const std::vector<Connection>& connections() const { return connections_; }

 private:
  struct UnaryState;

  // The index of the connection with the fewest calls, which then has one more.
  size_t Acquire() ABSL_LOCKS_EXCLUDED(mutex_);
  void Release(size_t connection) ABSL_LOCKS_EXCLUDED(mutex_);
  bool IsIdle() const ABSL_SHARED_LOCKS_REQUIRED(mutex_);

  // `bytes` holds `count` requests.
  template <class Response>
  void Call(const std::string& method, grpc::ByteBuffer& bytes, size_t count, absl::Time deadline,
            Done done);
  void CallOnStream(const Request& request, absl::Time deadline, Done done);

  const std::vector<Connection> connections_;
  const size_t chunk_bytes_;
  BufferPool& pool_;
  absl::Mutex mutex_;
  std::vector<int> calls_ ABSL_GUARDED_BY(mutex_);  // On each connection.
};

}  // namespace lanewise::client
