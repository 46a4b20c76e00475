// What calls of every method have in common. All are served as streams of bytes: see unary_call.h.
#pragma once

#include "absl/status/status.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/server_callback.h"
#include "server/engine.h"

namespace lanewise::server {

using RawReactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;

// Deletes itself once the call is over.
class Call : public RawReactor {
 protected:
  Call(const Engine& engine, grpc::CallbackServerContext& context);
  ~Call() override;

  // Whether it may be read: it has a valid token if it needs one, and the server takes it.
  absl::Status CheckAccess() const;

  // The same for all calls on one connection.
  size_t Client() const;

  // Counts the call as ending with `status`, and gives the client any pushback.
  grpc::Status Conclude(const absl::Status& status);

  // Cancels the call unless it ends, or this is called again, within the read timeout. One that
  // has had no read slot is `expendable`: it is cancelled too when memory is short.
  void LimitTime(bool expendable = false);

  const Engine& engine() const { return engine_; }
  grpc::CallbackServerContext& context() const { return context_; }

 private:
  void OnDone() final { delete this; }

  const Engine& engine_;
  grpc::CallbackServerContext& context_;
  bool watched_ = false;
};

}  // namespace lanewise::server
