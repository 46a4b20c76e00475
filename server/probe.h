// Asks a running server's admin port, for health checks in an image that has no HTTP client.
#pragma once

#include <string>

#include "absl/status/status.h"

namespace lanewise::server {

// OK if the server whose --admin-listen is `admin_listen` answers `/page` with 200.
absl::Status Probe(const std::string& admin_listen, const std::string& page);

}  // namespace lanewise::server
