// A unary call behind the gate.
//
// gRPC reads a unary method's message before any handler runs. On the wire a unary call is a stream
// with one message each way, so this serves it as a stream, and reads only once it has a slot.
#pragma once

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/server_callback.h"
#include "server/engine.h"

namespace lanewise::server {

using RawReactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;

// Counts a call that ends with `status`, and gives the client any pushback.
grpc::Status Conclude(Metrics& metrics, grpc::CallbackServerContext& context,
                      const absl::Status& status);

// Deletes itself once the call is over.
class UnaryCall : public RawReactor, private Gate::Visitor {
 public:
  UnaryCall(const Engine& engine, grpc::CallbackServerContext& context);

  // Goes to the gate.
  RawReactor* Start();

 protected:
  // Leads to one Succeed or Fail, on any thread. `slot` is to be kept as long as the request's
  // bytes.
  virtual void Handle(grpc::ByteBuffer& request, Gate::Slot slot) = 0;

  // Keeps `memory` until the reply has been sent.
  void Succeed(const google::protobuf::Message& reply, MemoryBudget::Grant memory = {});
  void Fail(const absl::Status& status);

  const Engine& engine() const { return engine_; }
  const Interest& interest() const { return interest_; }

 private:
  void OnAdmitted() override { StartRead(&request_); }
  void OnExpelled(const absl::Status& reason) override { Fail(reason); }
  void OnReadDone(bool ok) override;
  void OnCancel() override { interest_.cancelled = true; }
  void OnDone() override { delete this; }

  const Engine& engine_;
  grpc::CallbackServerContext& context_;
  Interest interest_;
  MemoryBudget::Grant memory_;
  grpc::ByteBuffer request_;
  grpc::ByteBuffer reply_;
};

}  // namespace lanewise::server
