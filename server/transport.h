// gRPC's settings: what a connection may send, and how long it lives.
#pragma once

#include "grpcpp/server_builder.h"
#include "server/limits.h"
#include "server/options.h"

namespace lanewise::server {

void TuneTransport(const Options& options, const Limits& limits, grpc::ServerBuilder& builder);

}  // namespace lanewise::server
