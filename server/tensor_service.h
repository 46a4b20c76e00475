// The handlers of lanewise.v1.TensorService.
#pragma once

#include <memory>

#include "grpcpp/impl/service_type.h"
#include "server/engine.h"
#include "server/stream/streams.h"

namespace lanewise::server {

// The arguments outlive the service.
std::unique_ptr<grpc::Service> MakeTensorService(const Engine& engine, Streams& streams);

}  // namespace lanewise::server
