#include "server/inference/metadata.h"

#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "server/inference/datatype.h"

namespace lanewise::server {
namespace {

constexpr std::string_view kPlatform = "lanewise";

template <class Message>
void Configure(const Model::Tensor& tensor, Message& message) {
  message.set_name(tensor.name);
  message.set_data_type(DataTypeOf(tensor.spec.dtype));
  for (const int64_t size : WireShape(tensor.spec)) message.add_dims(size);
}

}  // namespace

inference::ServerLiveResponse ServerLive(const Health& health) {
  inference::ServerLiveResponse response;
  response.set_live(health.live());
  return response;
}

inference::ServerReadyResponse ServerReady(const Health& health) {
  inference::ServerReadyResponse response;
  response.set_ready(health.ready());
  return response;
}

absl::StatusOr<inference::ServerMetadataResponse> ServerMetadata(
    Catalog& /*catalog*/, const inference::ServerMetadataRequest& /*request*/) {
  inference::ServerMetadataResponse response;
  response.set_name(kPlatform);
  response.set_version(LANEWISE_VERSION);
  for (const char* extension : {"model_configuration", "parameters", "statistics"}) {
    response.add_extensions(extension);
  }
  return response;
}

inference::ModelReadyResponse ModelReady(const Health& health, Catalog& catalog,
                                         const inference::ModelReadyRequest& request) {
  inference::ModelReadyResponse response;
  response.set_ready(health.ready() && catalog.Find(request.name(), request.version()).ok());
  return response;
}

absl::StatusOr<inference::ModelMetadataResponse> ModelMetadata(
    Catalog& catalog, const inference::ModelMetadataRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const auto* entry, catalog.Find(request.name(), request.version()));
  inference::ModelMetadataResponse response;
  response.set_name(entry->model.name);
  response.add_versions(kModelVersion);
  response.set_platform(kPlatform);
  for (const Model::Tensor& input : entry->model.inputs) {
    DescribeTensor(input.name, input.spec, *response.add_inputs());
  }
  for (const Model::Tensor& output : entry->model.outputs) {
    DescribeTensor(output.name, output.spec, *response.add_outputs());
  }
  return response;
}

absl::StatusOr<inference::ModelConfigResponse> ModelConfig(
    Catalog& catalog, const inference::ModelConfigRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const auto* entry, catalog.Find(request.name(), request.version()));
  inference::ModelConfigResponse response;
  inference::ModelConfig& config = *response.mutable_config();
  config.set_name(entry->model.name);
  config.set_platform(kPlatform);
  for (const Model::Tensor& input : entry->model.inputs) Configure(input, *config.add_input());
  for (const Model::Tensor& output : entry->model.outputs) Configure(output, *config.add_output());
  return response;
}

absl::StatusOr<inference::ModelStatisticsResponse> ModelStatistics(
    Catalog& catalog, const inference::ModelStatisticsRequest& request) {
  std::vector<Catalog::Entry*> entries;
  if (request.name().empty()) {
    entries = catalog.Entries();
  } else {
    ABSL_ASSIGN_OR_RETURN(entries.emplace_back(), catalog.Find(request.name(), request.version()));
  }
  inference::ModelStatisticsResponse response;
  for (const Catalog::Entry* entry : entries) {
    inference::ModelStatistics& statistics = *response.add_model_stats();
    statistics.set_name(entry->model.name);
    statistics.set_version(kModelVersion);
    entry->statistics.Report(statistics);
  }
  return response;
}

absl::StatusOr<inference::RepositoryIndexResponse> RepositoryIndex(
    Catalog& catalog, const inference::RepositoryIndexRequest& /*request*/) {
  inference::RepositoryIndexResponse response;
  for (const std::string& name : catalog.names()) {
    inference::RepositoryIndexResponse::ModelIndex& index = *response.add_models();
    index.set_name(name);
    index.set_version(kModelVersion);
    index.set_state("READY");
  }
  return response;
}

}  // namespace lanewise::server
