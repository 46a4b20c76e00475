// Reads gRPC's account of why no server could take a call.
#pragma once

#include <string>
#include <string_view>

#include "client/options.h"

namespace lanewise::client {

// Whether a server was reached, but did not pass its health check.
bool FailedHealthCheck(std::string_view message);

// Whether the call met the end of a connection that the server retired for its age or idleness.
// The server has then not seen it.
bool MetRetiredConnection(std::string_view message);

// The cause in a user's words, with the remedy where it is one of the options.
std::string CauseIn(std::string_view message, const ConnectionOptions& options);

}  // namespace lanewise::client
