// A unary call behind the gate.
//
// gRPC reads a unary method's message before any handler runs. On the wire a unary call is a stream
// with one message each way, so this serves it as a stream, and reads only once it has a slot.
#pragma once

#include "google/protobuf/message.h"
#include "server/call.h"

namespace lanewise::server {

class UnaryCall : public Call, private Gate::Visitor {
 public:
  UnaryCall(const Engine& engine, grpc::CallbackServerContext& context);

  // Checks its credentials, and goes to the gate.
  RawReactor* Start();

 protected:
  // Whether it is open to all. It is then handled with no slot and an empty request.
  virtual bool IsOpenToAll() const { return false; }

  // Leads to one Succeed or Fail, on any thread. `slot` is to be kept as long as the request's
  // bytes.
  virtual void Handle(grpc::ByteBuffer& request, Gate::Slot slot) = 0;

  // Keeps `memory` until the reply has been sent.
  void Succeed(const google::protobuf::Message& reply, MemoryBudget::Grant memory = {});
  void Succeed(grpc::ByteBuffer& encoded, MemoryBudget::Grant memory);
  void Fail(const absl::Status& status) { Finish(Conclude(status)); }

  const Interest& interest() const { return interest_; }

 private:
  void OnAdmitted() override { StartRead(&request_); }
  void OnExpelled(const absl::Status& reason) override { Fail(reason); }
  void OnReadDone(bool ok) override;
  void OnCancel() override { interest_.cancelled = true; }

  Interest interest_;
  MemoryBudget::Grant memory_;
  grpc::ByteBuffer request_;
  grpc::ByteBuffer reply_;
};

}  // namespace lanewise::server
