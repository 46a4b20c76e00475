// gRPC's reflection service. The library's own would check no token, and would hold a thread for
// each idle call, for ever.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/raw_service.h"

namespace lanewise::server {

// `version` is "v1" or "v1alpha". It lists `services`, and describes whatever the program links.
std::unique_ptr<RawService> MakeReflectionService(const Engine& engine, std::string_view version,
                                                  std::vector<std::string> services);

}  // namespace lanewise::server
