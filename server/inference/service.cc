#include "server/inference/service.h"

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "kernels/tensor/text.h"
#include "server/codec.h"
#include "server/inference/infer_call.h"
#include "server/inference/metadata.h"
#include "server/inference/model_file.h"

namespace lanewise::server {
namespace {

constexpr std::string_view kFixedModels =
    "models cannot be loaded or unloaded; the server reads --models when it starts";
constexpr std::string_view kFixedSettings = "tracing and logging cannot be set through a call";

// Triton's other methods, and why each is not served.
constexpr std::pair<std::string_view, std::string_view> kRefusals[] = {
    {"SystemSharedMemoryRegister", kNoSharedMemory},
    {"SystemSharedMemoryStatus", kNoSharedMemory},
    {"SystemSharedMemoryUnregister", kNoSharedMemory},
    {"CudaSharedMemoryRegister", kNoSharedMemory},
    {"CudaSharedMemoryStatus", kNoSharedMemory},
    {"CudaSharedMemoryUnregister", kNoSharedMemory},
    {"RepositoryModelLoad", kFixedModels},
    {"RepositoryModelUnload", kFixedModels},
    {"TraceSetting", kFixedSettings},
    {"LogSettings", kFixedSettings},
    {"ModelStreamInfer", "streaming inference is not supported; call ModelInfer"}};

// A call that is answered at once, by a function of its request.
template <class Request, class Response>
class QueryCall final : public UnaryCall {
 public:
  using Answer = std::function<absl::StatusOr<Response>(const Request&)>;

  QueryCall(const Engine& engine, grpc::CallbackServerContext& context, Answer answer)
      : UnaryCall(engine, context), answer_(std::move(answer)) {}

 private:
  void Handle(grpc::ByteBuffer& bytes, Gate::Slot /*slot*/) override {
    const absl::StatusOr<Response> response = Ask(bytes);
    response.ok() ? Succeed(*response) : Fail(response.status());
  }

  absl::StatusOr<Response> Ask(grpc::ByteBuffer& bytes) const {
    Request request;
    ABSL_RETURN_IF_ERROR(Decode(bytes, request));
    return answer_(request);
  }

  const Answer answer_;
};

class RefusedCall final : public UnaryCall {
 public:
  RefusedCall(const Engine& engine, grpc::CallbackServerContext& context, std::string_view cause)
      : UnaryCall(engine, context), cause_(cause) {}

 private:
  void Handle(grpc::ByteBuffer& request, Gate::Slot /*slot*/) override {
    request.Clear();
    Fail(absl::UnimplementedError(cause_));
  }

  const std::string_view cause_;
};

template <auto kAnswer>
class ProbeCall final : public UnaryCall {
 public:
  using UnaryCall::UnaryCall;

 private:
  bool IsOpenToAll() const override { return true; }
  void Handle(grpc::ByteBuffer& /*request*/, Gate::Slot /*slot*/) override {
    Succeed(kAnswer(engine().health));
  }
};

class InferenceService final : public RawService {
 public:
  InferenceService(const Engine& engine, std::vector<Model> published)
      : RawService("inference.GRPCInferenceService", engine),
        catalog_(std::move(published), engine.compiler) {
    AddUnary<ProbeCall<ServerLive>>("ServerLive");
    AddUnary<ProbeCall<ServerReady>>("ServerReady");
    AddQuery("ServerMetadata", ServerMetadata);
    AddUnary<QueryCall<inference::ModelReadyRequest, inference::ModelReadyResponse>>(
        "ModelReady", [this, &engine](const inference::ModelReadyRequest& request) {
          return ModelReady(engine.health, catalog_, request);
        });
    AddQuery("ModelMetadata", ModelMetadata);
    AddQuery("ModelConfig", ModelConfig);
    AddQuery("ModelStatistics", ModelStatistics);
    AddQuery("RepositoryIndex", RepositoryIndex);
    AddUnary<InferCall>("ModelInfer", &catalog_);
    for (const auto& [method, cause] : kRefusals) AddUnary<RefusedCall>(method, cause);
  }

 private:
  template <class Request, class Response>
  void AddQuery(std::string_view method,
                absl::StatusOr<Response> (*answer)(Catalog&, const Request&)) {
    AddUnary<QueryCall<Request, Response>>(
        method, [this, answer](const Request& request) { return answer(catalog_, request); });
  }

  Catalog catalog_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RawService>> MakeInferenceService(const Engine& engine,
                                                                 const std::string& model_file) {
  auto models =
      model_file.empty() ? std::vector<Model>() : ReadModelFile(model_file, engine.compiler);
  ABSL_RETURN_IF_ERROR(InContext("--models " + model_file, models.status()));
  return std::make_unique<InferenceService>(engine, *std::move(models));
}

}  // namespace lanewise::server
