// The server's settings, and the flags and environment variables that set them.
#pragma once

#include <cstddef>
#include <string>
#include <variant>

#include "absl/time/time.h"

namespace lanewise::server {

struct Options {
  std::string listen = "127.0.0.1:50051";
  std::string admin_listen = "127.0.0.1:9464";
  bool insecure = false;
  std::string device = "auto";
  int cpu_threads = 0;
  std::string cpu_target = "auto";
  // 0 for half of what the container or machine has.
  size_t memory_limit = 0;
  size_t stream_window = 1 << 20;
  absl::Duration read_timeout = absl::Seconds(30);
  absl::Duration stream_timeout = absl::Minutes(10);
};

// The options, or the exit code after it has printed help, the version or an error.
std::variant<Options, int> ParseCommandLine(int argc, char** argv);

}  // namespace lanewise::server
