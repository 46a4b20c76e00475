// The handlers of lanewise.v1.TensorService.
#pragma once

#include <memory>

#include "server/engine.h"
#include "server/raw_service.h"
#include "server/stream/streams.h"

namespace lanewise::server {

// The arguments outlive the service.
std::unique_ptr<RawService> MakeTensorService(const Engine& engine, Streams& streams);

}  // namespace lanewise::server
