// The handlers of lanewise.v1.TensorService.
#pragma once

#include <memory>

#include "grpcpp/impl/service_type.h"
#include "server/engine.h"

namespace lanewise::server {

// `engine` outlives the service.
std::unique_ptr<grpc::Service> MakeTensorService(const Engine& engine);

}  // namespace lanewise::server
