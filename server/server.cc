#include "server/server.h"

#include <algorithm>
#include <utility>

#include "absl/log/absl_log.h"
#include "absl/status/status_macros.h"
#include "grpcpp/server_builder.h"
#include "kernels/base/resources.h"
#include "kernels/cpu/scalar.h"
#include "kernels/tensor/text.h"
#include "server/inference/service.h"
#include "server/standard/reflection.h"
#include "server/tensor_service.h"
#include "server/transport.h"

namespace lanewise::server {
namespace {

// Were every message as large as it may be, MemoryGuard would step in before these are reached.
Gate::Options GateOptions(const Options& options, const Limits& limits) {
  const size_t slots = limits.memory_bytes / limits.message_bytes;
  return {.slots = slots,
          .slots_for_one_client = slots / 2,
          .spare_slots = 2,
          .max_waiting =
              std::clamp<size_t>(limits.memory_bytes / 2 / options.stream_window, 256, 16'384),
          .max_wait = limits.queue_time,
          .max_read = options.read_timeout};
}

}  // namespace

Server::Server(Options options, const Limits& limits, Address address,
               std::unique_ptr<Access> access, std::unique_ptr<Placement> placement)
    : options_(std::move(options)),
      address_(std::move(address)),
      limits_(limits),
      access_(std::move(access)),
      gate_(GateOptions(options_, limits)),
      compiler_(cpu::EvaluateScalar),
      memory_(limits.memory_bytes),
      watchdog_(options_.read_timeout),
      placement_(std::move(placement)),
      health_(*placement_),
      intake_("lanewise-intake", AvailableCpus()),
      engine_{limits_, health_,     access_->tokens(), gate_,    compiler_,
              memory_, *placement_, watchdog_,         metrics_, intake_},
      streams_(engine_, options_.stream_timeout),
      guard_(engine_, streams_) {}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const Options& options, OpenGpus open_gpus) {
  absl::StatusOr<Address> address = Address::Parse(options.listen);
  ABSL_RETURN_IF_ERROR(InContext("--listen", address.status()));
  absl::StatusOr<Address> admin_address = Address::Parse(options.admin_listen);
  ABSL_RETURN_IF_ERROR(InContext("--admin-listen", admin_address.status()));
  ABSL_ASSIGN_OR_RETURN(auto access, Access::Open(options, *address));
  const Limits limits(options.memory_limit != 0 ? options.memory_limit : AvailableMemoryBytes() / 2,
                      options.max_queue_time);
  ABSL_ASSIGN_OR_RETURN(auto placement, OpenDevices(options, limits, open_gpus));
  std::unique_ptr<Server> server(
      new Server(options, limits, *std::move(address), std::move(access), std::move(placement)));
  ABSL_RETURN_IF_ERROR(server->AddServices());
  ABSL_ASSIGN_OR_RETURN(server->admin_, Admin::Start(*std::move(admin_address), server->engine_));
  ABSL_RETURN_IF_ERROR(server->Listen());
  server->StartTickers();
  server->placement_->LogDevices();
  return server;
}

absl::Status Server::AddServices() {
  services_.push_back(MakeTensorService(engine_, streams_));
  ABSL_ASSIGN_OR_RETURN(services_.emplace_back(), MakeInferenceService(engine_, options_.models));
  std::vector<std::string> names;
  names.reserve(services_.size());
  for (const std::unique_ptr<RawService>& service : services_) names.push_back(service->name());
  auto health = std::make_unique<HealthService>(engine_, names, 2 * options_.max_connections);
  health_service_ = health.get();
  names.insert(names.end(), {health->name(), "grpc.reflection.v1.ServerReflection"});
  services_.push_back(std::move(health));
  for (const char* version : {"v1", "v1alpha"}) {
    services_.push_back(MakeReflectionService(engine_, version, names));
  }
  return absl::OkStatus();
}

absl::Status Server::Listen() {
  grpc::ServerBuilder builder;
  TuneTransport(options_, limits_, builder);
  builder.AddListeningPort(address_.Text(), access_->credentials(), &address_.port);
  for (const std::unique_ptr<RawService>& service : services_) {
    builder.RegisterService(service.get());
  }
  grpc_ = builder.BuildAndStart();
  if (grpc_ == nullptr) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", options_.listen,
                     " (--listen): it is in use, or no address of this machine"));
  }
  health_.Enter(Health::Stage::kServing);
  return absl::OkStatus();
}

void Server::StartTickers() {
  quick_ticker_.emplace(absl::Milliseconds(10), [this] {
    gate_.ExpelOverdue();
    watchdog_.CancelOverdue();
    guard_.Check();
  });
  // What may block, on a file system or on the driver.
  slow_ticker_.emplace(absl::Milliseconds(200), [this] {
    for (const std::unique_ptr<DeviceQueue>& gpu : placement_->gpus()) gpu->Probe();
    health_service_->Update();
    streams_.Review();
    access_->Reload();
  });
}

void Server::TurnUnready() {
  health_.Enter(Health::Stage::kUnready);
  health_service_->Update();
}

// gRPC ends a call that crosses its notice of shutdown with CANCELLED, which clients do not retry.
// So this first turns calls away itself, until they pause.
void Server::AwaitLull() const {
  constexpr int kTries = 5;
  for (int i = 0; i < kTries; ++i) {
    const uint64_t refused = metrics_.Calls(absl::StatusCode::kUnavailable);
    absl::SleepFor(absl::Milliseconds(kPushbackMillis / 2));
    if (metrics_.Calls(absl::StatusCode::kUnavailable) == refused) return;
  }
}

void Server::Drain() {
  health_.Enter(Health::Stage::kClosed);
  ABSL_LOG(INFO) << "Stopping, with " << metrics_.calls_in_flight << " calls to finish";
  health_service_->Stop();
  streams_.Drain();
  AwaitLull();
  grpc_->Shutdown(absl::ToChronoTime(absl::Now() + options_.drain_timeout));
  ABSL_LOG(INFO) << "Stopped";
}

}  // namespace lanewise::server
