// The answers to the protocol's questions about the server and its models.
#pragma once

#include "absl/status/statusor.h"
#include "inference/grpc_service.pb.h"
#include "server/health.h"
#include "server/inference/catalog.h"

namespace lanewise::server {

inference::ServerLiveResponse ServerLive(const Health& health);

inference::ServerReadyResponse ServerReady(const Health& health);

absl::StatusOr<inference::ServerMetadataResponse> ServerMetadata(
    Catalog& catalog, const inference::ServerMetadataRequest& request);

inference::ModelReadyResponse ModelReady(const Health& health, Catalog& catalog,
                                         const inference::ModelReadyRequest& request);

absl::StatusOr<inference::ModelMetadataResponse> ModelMetadata(
    Catalog& catalog, const inference::ModelMetadataRequest& request);

absl::StatusOr<inference::ModelConfigResponse> ModelConfig(
    Catalog& catalog, const inference::ModelConfigRequest& request);

absl::StatusOr<inference::ModelStatisticsResponse> ModelStatistics(
    Catalog& catalog, const inference::ModelStatisticsRequest& request);

absl::StatusOr<inference::RepositoryIndexResponse> RepositoryIndex(
    Catalog& catalog, const inference::RepositoryIndexRequest& request);

}  // namespace lanewise::server
