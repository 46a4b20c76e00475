// Puts the server together, and takes it apart in order.
#pragma once

#include <atomic>
#include <memory>
#include <thread>

#include "absl/status/statusor.h"
#include "grpcpp/server.h"
#include "server/address.h"
#include "server/admin.h"
#include "server/engine.h"
#include "server/options.h"
#include "server/stream/streams.h"

namespace lanewise::server {

class Server {
 public:
  // Returns once it serves.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const Options& options);

  // Turns unready, and finishes the calls that it has accepted.
  ~Server();

  // With the ports that were bound.
  const Address& address() const { return address_; }
  const Address& admin_address() const { return admin_->address(); }

 private:
  Server(const Options& options, const Limits& limits, Address address,
         std::unique_ptr<Placement> placement);
  absl::Status Listen(const Options& options);
  // Ends what has waited too long, and returns an idle server's memory to the system.
  void KeepTime(const std::stop_token& stop);

  Address address_;
  const Limits limits_;
  Gate gate_;
  expr::Compiler compiler_;
  MemoryBudget memory_;
  Metrics metrics_;
  const std::unique_ptr<Placement> placement_;
  const Engine engine_;
  Streams streams_;
  const std::unique_ptr<grpc::Service> service_;
  std::atomic<bool> ready_ = false;
  std::jthread timekeeper_;
  std::unique_ptr<Admin> admin_;
  std::unique_ptr<grpc::Server> grpc_;
};

}  // namespace lanewise::server
