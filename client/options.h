// How to reach a server, and how calls travel to it.
#pragma once

#include <cstddef>
#include <string>

#include "absl/time/time.h"

namespace lanewise::client {

// The files are read again while the client runs, so that they can be rotated.
struct ConnectionOptions {
  // HOST:PORT, unix:PATH, or any other name that gRPC resolves. Where it has several addresses,
  // messages go to each healthy one in turn.
  std::string target = "127.0.0.1:50051";
  // A PEM file of the certificates to trust. Without one the connection is not encrypted.
  std::string tls_ca_file;
  // A file that holds the bearer token to send with each call.
  std::string token_file;
  absl::Duration connect_timeout = absl::Seconds(3);
  absl::Duration call_timeout = absl::Seconds(60);
  // For mutual TLS: PEM files of the client's certificate chain and its private key.
  std::string tls_cert_file;
  std::string tls_key_file;
  // The name that the server's certificate must have, if that is not the target's host.
  std::string tls_server_name;
  // Whether the token may travel without TLS beyond loopback.
  bool insecure = false;
};

// Only UNAVAILABLE is retried, and never beyond a call's deadline.
struct RetryOptions {
  // Whether to retry, any number of times, when the server says how long to wait.
  bool on_pushback = true;
  // The most retries that no server asked for, such as after a lost connection.
  int max_unprompted = 8;
  // The wait doubles with each retry, and is never less than the server's pushback.
  absl::Duration first_wait = absl::Milliseconds(20);
  absl::Duration max_wait = absl::Seconds(1);
};

struct ClientOptions {
  // Sockets to each server. Each message takes the least busy one.
  int connections = 1;
  // Small calls queue while this many messages of them, for each connection, are unanswered.
  int messages_in_flight = 4;
  // Calls up to this size are small, and may share a message.
  size_t coalesce_bytes = 32 << 10;
  // Calls over this size go in chunks, on a stream of their own.
  size_t stream_bytes = 2 << 20;
  size_t chunk_bytes = 1 << 20;
  // How much memory of chunked outputs that have been freed is kept for later ones.
  size_t spare_bytes = 256 << 20;
  RetryOptions retry;
};

}  // namespace lanewise::client
