// Writes the log, gRPC's lines too, to stderr: a line for each entry, whatever its text.
#pragma once

#include <string>

#include "absl/log/log_sink.h"
#include "absl/time/time.h"
#include "kernels/base/mutex.h"

namespace lanewise::server {

// Takes the entries for as long as it exists. Thread-safe.
class Log final : private absl::LogSink {
 public:
  explicit Log(bool json);
  ~Log() override;

  // Until this it holds entries back, so that a server that cannot start says only why.
  void Release() ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  void Send(const absl::LogEntry& entry) override ABSL_LOCKS_EXCLUDED(mutex_);
  std::string LineOf(const absl::LogEntry& entry, std::string_view text) const;

  const bool json_;
  Mutex mutex_;
  bool released_ ABSL_GUARDED_BY(mutex_) = false;
  std::string unwritten_ ABSL_GUARDED_BY(mutex_);
  absl::Time second_ ABSL_GUARDED_BY(mutex_);
  int lines_in_second_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace lanewise::server
