#include "server/server.h"

#include <algorithm>
#include <chrono>
#include <iterator>
#include <utility>

#include "absl/status/status_macros.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server_builder.h"
#include "kernels/base/resources.h"
#include "kernels/cpu/backend.h"
#include "kernels/cpu/scalar.h"
#include "kernels/cuda/backend.h"
#include "kernels/tensor/text.h"
#include "server/tensor_service.h"

// tcmalloc keeps freed pages until it is told otherwise. Null in a program without it.
extern "C" [[gnu::weak, gnu::visibility("default")]] void MallocExtension_ReleaseFreeMemory();

namespace lanewise::server {
namespace {

constexpr auto kTick = std::chrono::milliseconds(100);
constexpr auto kDrainTime = std::chrono::seconds(20);

// Messages being read take at most the memory limit again, and calls that wait half as much.
Gate::Options GateOptions(const Options& options, const Limits& limits) {
  const size_t slots = limits.memory_bytes / limits.message_bytes;
  return {.slots = slots,
          .slots_for_one_client = slots / 2,
          .max_waiting =
              std::clamp<size_t>(limits.memory_bytes / 2 / options.stream_window, 256, 16'384),
          .max_read = options.read_timeout};
}

absl::StatusOr<std::unique_ptr<Placement>> OpenDevices(const Options& options,
                                                       const Limits& limits) {
  auto cpu = cpu::MakeBackend({options.cpu_threads, options.cpu_target});
  ABSL_RETURN_IF_ERROR(InContext("--cpu-target", cpu.status()));
  std::vector<std::unique_ptr<Backend>> backends;
  backends.push_back(*std::move(cpu));
  // Sizes are rounded up by a quarter at most, and small buffers come in slabs.
  const size_t pinned_bytes = limits.memory_bytes + limits.memory_bytes / 4 + (16 << 20);
  auto gpus = options.device == "cpu"
                  ? absl::FailedPreconditionError("the server runs with --device cpu")
                  : cuda::MakeBackends({pinned_bytes});
  std::optional<DeviceKind> preferred;
  if (options.device == "cuda") {
    ABSL_RETURN_IF_ERROR(InContext("--device cuda", gpus.status()));
    preferred = DeviceKind::kCuda;
  }
  if (gpus.ok()) std::ranges::move(*gpus, std::back_inserter(backends));
  return std::make_unique<Placement>(std::move(backends), preferred, gpus.status());
}

void TuneTransport(const Options& options, const Limits& limits, grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.message_bytes));
  // Otherwise a second server would share the port in silence.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // A window that grows by itself would let calls send whole messages before they pass the gate.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES,
                             static_cast<int>(options.stream_window + (4 << 10)));
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, 4 << 20);
  // Tracing of calls that nobody looks at takes a share of each.
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  // A small compressed message could inflate to the full limit.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
}

}  // namespace

Server::Server(const Options& options, const Limits& limits, Address address,
               std::unique_ptr<Placement> placement)
    : address_(std::move(address)),
      limits_(limits),
      gate_(GateOptions(options, limits)),
      compiler_(cpu::EvaluateScalar),
      memory_(limits.memory_bytes),
      metrics_(memory_),
      placement_(std::move(placement)),
      engine_{limits_, gate_, compiler_, memory_, *placement_, metrics_},
      streams_(engine_, options.stream_timeout),
      service_(MakeTensorService(engine_, streams_)),
      timekeeper_([this](const std::stop_token& stop) { KeepTime(stop); }) {}

void Server::KeepTime(const std::stop_token& stop) {
  constexpr int kTicksBeforeRelease = 50;
  for (int idle_ticks = 0; !stop.stop_requested(); std::this_thread::sleep_for(kTick)) {
    gate_.ExpelOverdue();
    streams_.AbortIdle();
    idle_ticks = memory_.used() == 0 ? (idle_ticks + 1) % (kTicksBeforeRelease + 1) : 0;
    if (idle_ticks == kTicksBeforeRelease && MallocExtension_ReleaseFreeMemory != nullptr) {
      MallocExtension_ReleaseFreeMemory();
    }
  }
}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const Options& options) {
  absl::StatusOr<Address> address = Address::Parse(options.listen);
  ABSL_RETURN_IF_ERROR(InContext("--listen", address.status()));
  absl::StatusOr<Address> admin_address = Address::Parse(options.admin_listen);
  ABSL_RETURN_IF_ERROR(InContext("--admin-listen", admin_address.status()));
  if (!address->IsLocal() && !options.insecure) {
    return absl::InvalidArgumentError(
        absl::StrCat("--listen ", address->Text(),
                     " is beyond loopback, where anyone "
                     "could call and read the traffic; pass --insecure to allow that"));
  }
  const Limits limits(options.memory_limit != 0 ? options.memory_limit
                                                : AvailableMemoryBytes() / 2);
  ABSL_ASSIGN_OR_RETURN(auto placement, OpenDevices(options, limits));
  std::unique_ptr<Server> server(
      new Server(options, limits, *std::move(address), std::move(placement)));
  ABSL_ASSIGN_OR_RETURN(server->admin_,
                        Admin::Start(*std::move(admin_address),
                                     {[self = server.get()] { return self->metrics_.Text(); },
                                      [self = server.get()] { return self->ready_.load(); }}));
  ABSL_RETURN_IF_ERROR(server->Listen(options));
  server->placement_->LogDevices();
  return server;
}

absl::Status Server::Listen(const Options& options) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  TuneTransport(options, limits_, builder);
  builder.AddListeningPort(address_.Text(), grpc::InsecureServerCredentials(), &address_.port);
  builder.RegisterService(service_.get());
  grpc_ = builder.BuildAndStart();
  if (grpc_ == nullptr) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", options.listen,
                     " (--listen): it is in use, or no address of this machine"));
  }
  grpc_->GetHealthCheckService()->SetServingStatus("lanewise.v1.TensorService", true);
  ready_ = true;
  return absl::OkStatus();
}

Server::~Server() {
  ready_ = false;
  if (grpc_ == nullptr) return;
  grpc_->GetHealthCheckService()->Shutdown();
  streams_.Drain();
  grpc_->Shutdown(std::chrono::system_clock::now() + kDrainTime);
}

}  // namespace lanewise::server
