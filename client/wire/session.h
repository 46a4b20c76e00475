// One EvaluateStream call. It runs an operation at a time, writing and reading at once.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "absl/functional/any_invocable.h"
#include "absl/synchronization/mutex.h"
#include "client/wire/connection.h"
#include "client/wire/download.h"
#include "client/wire/upload.h"
#include "grpcpp/client_context.h"
#include "grpcpp/support/client_callback.h"

namespace lanewise::client {

// Thread-safe. It keeps itself alive until the call has ended.
class Session final
    : private grpc::ClientBidiReactor<v1::EvaluateStreamRequest, v1::EvaluateStreamResponse> {
 public:
  struct Ending {
    Outcome outcome;
    bool sink_begun = false;
    bool stream_lost = false;
  };
  using Done = absl::AnyInvocable<void(Ending) &&>;

  // `connection` must last until `on_gone`, which is called once the session is destroyed.
  static std::shared_ptr<Session> Open(const Connection& connection, absl::Time deadline,
                                       std::function<void()> on_gone);

  // The operation before must be done. Neither the sources nor the sink, which may be null, are
  // used once `done` is called.
  void Run(Upload upload, Sink* sink, Done done) ABSL_LOCKS_EXCLUDED(mutex_);

  // Tells the server that no operation follows. The last one must be done.
  void Close() ABSL_LOCKS_EXCLUDED(mutex_);

  // Ends the call now. An operation that is running fails with `cause`.
  void Cancel(const absl::Status& cause) ABSL_LOCKS_EXCLUDED(mutex_);

  // When a message was last written or read.
  absl::Time last_progress() ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  // The writer uses `upload` and the reader `download`, each without the lock.
  struct Operation {
    Upload upload;
    Download download;
    Done done;
    bool answered = false;
  };

  explicit Session(const Connection& connection) : connection_(connection) {}

  void OnWriteDone(bool ok) override;
  void OnWritesDoneDone(bool /*ok*/) override { OnWriteDone(false); }
  void OnReadDone(bool ok) override;
  void OnDone(const grpc::Status& status) override;

  void WriteNext(Operation& operation);
  absl::Status TakeReply();
  // Does what the last change of state calls for, after it has released the lock.
  void Advance() ABSL_UNLOCK_FUNCTION(mutex_);

  const Connection& connection_;
  grpc::ClientContext context_;
  v1::EvaluateStreamRequest outgoing_;
  v1::EvaluateStreamResponse incoming_;
  std::shared_ptr<Session> self_;

  absl::Mutex mutex_;
  std::unique_ptr<Operation> operation_ ABSL_GUARDED_BY(mutex_);
  uint64_t id_ ABSL_GUARDED_BY(mutex_) = 0;
  bool writing_ ABSL_GUARDED_BY(mutex_) = false;
  bool can_write_ ABSL_GUARDED_BY(mutex_) = true;
  bool reading_ ABSL_GUARDED_BY(mutex_) = true;
  // gRPC keeps the call while it is held, so that a write can start from outside its reactions.
  bool held_ ABSL_GUARDED_BY(mutex_) = true;
  bool ended_ ABSL_GUARDED_BY(mutex_) = false;
  std::optional<Outcome> failure_ ABSL_GUARDED_BY(mutex_);  // The first cause of the end.
  absl::Time last_progress_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace lanewise::client
