// Puts the server together, and takes it apart in order.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "grpcpp/server.h"
#include "server/access/access.h"
#include "server/address.h"
#include "server/admin.h"
#include "server/devices.h"
#include "server/engine.h"
#include "server/memory_guard.h"
#include "server/options.h"
#include "server/standard/health_service.h"
#include "server/stream/streams.h"
#include "server/ticker.h"

namespace lanewise::server {

class Server {
 public:
  // Returns once it serves.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const Options& options, OpenGpus open_gpus);

  // Tells load balancers to look elsewhere, but goes on serving.
  void TurnUnready();
  // Takes no more calls, and finishes those that it has accepted. Comes before its destruction.
  void Drain();

  // With the ports that were bound.
  const Address& address() const { return address_; }
  const Address& admin_address() const { return admin_->address(); }

 private:
  Server(Options options, const Limits& limits, Address address, std::unique_ptr<Access> access,
         std::unique_ptr<Placement> placement);
  absl::Status AddServices();
  absl::Status Listen();
  void StartTickers();
  void AwaitLull() const;

  const Options options_;
  Address address_;
  const Limits limits_;
  const std::unique_ptr<Access> access_;
  Gate gate_;
  expr::Compiler compiler_;
  MemoryBudget memory_;
  Watchdog watchdog_;
  Metrics metrics_;
  const std::unique_ptr<Placement> placement_;
  Health health_;
  ThreadPool intake_;
  const Engine engine_;
  Streams streams_;
  MemoryGuard guard_;
  std::vector<std::unique_ptr<RawService>> services_;
  HealthService* health_service_ = nullptr;  // One of those.
  std::optional<Ticker> quick_ticker_;
  std::optional<Ticker> slow_ticker_;
  std::unique_ptr<Admin> admin_;
  std::unique_ptr<grpc::Server> grpc_;
};

}  // namespace lanewise::server
