// How to reach a server.
#pragma once

#include <string>

#include "absl/time/time.h"

namespace lanewise::client {

struct ConnectionOptions {
  // HOST:PORT, unix:PATH, or any other name that gRPC resolves.
  std::string target = "127.0.0.1:50051";
  // A PEM file of the certificates to trust. Without one the connection is not encrypted.
  std::string tls_ca_file;
  // A file that holds the bearer token to send with each call.
  std::string token_file;
  absl::Duration connect_timeout = absl::Seconds(3);
  absl::Duration call_timeout = absl::Seconds(60);
  // Whether gRPC may resend a call that the server never saw. Being able to costs time on each.
  bool transparent_retries = true;
};

}  // namespace lanewise::client
