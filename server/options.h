// The server's settings, and the flags and environment variables that set them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>

#include "absl/time/time.h"

namespace lanewise::server {

struct Options {
  std::string listen = "127.0.0.1:50051";
  std::string admin_listen = "127.0.0.1:9464";
  bool insecure = false;
  // Paths, or empty.
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  std::string token_file;
  std::string device = "auto";
  int cpu_threads = 0;
  std::string cpu_target = "auto";
  std::string models;
  // 0 for half of what the container or machine has.
  size_t memory_limit = 0;
  size_t gpu_memory_limit = SIZE_MAX;
  size_t stream_window = 1 << 20;
  int max_connections = 2048;
  absl::Duration max_queue_time = absl::Seconds(1);
  absl::Duration read_timeout = absl::Seconds(30);
  absl::Duration stream_timeout = absl::Minutes(10);
  absl::Duration idle_timeout = absl::Minutes(5);
  absl::Duration max_connection_age = absl::Minutes(5);
  absl::Duration shutdown_grace = absl::Seconds(2);
  absl::Duration drain_timeout = absl::Seconds(20);
  std::string log_format = "text";
  // The admin page of a running server to ask, in place of serving.
  std::string probe;
};

// The options, or the exit code after it has printed help, the version or an error.
std::variant<Options, int> ParseCommandLine(int argc, char** argv);

}  // namespace lanewise::server
