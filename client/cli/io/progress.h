// How far a long job has come, on a terminal's last line.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>
#include <thread>

#include "client/pipe.h"

namespace lanewise::cli {

// Replaces the line on stderr, if that is a terminal.
void ShowStatus(std::string_view line);

// Shows a bar for the bytes that pass from `sources` and to `sink`, until it is destroyed.
class ProgressBar final : public client::Sink {
 public:
  // Makes the sources report to the bar. The bar stands in for `sink`.
  ProgressBar(client::Sources& sources, client::Sink& sink);

  absl::Status Begin(absl::Span<const TensorSpec> outputs) override;
  absl::Status Append(size_t output, const absl::Cord& bytes) override;

 private:
  void Draw(const std::stop_token& stop) const;

  client::Sink& sink_;
  std::atomic<uint64_t> total_ = 0;
  std::atomic<uint64_t> sent_ = 0;
  std::atomic<uint64_t> received_ = 0;
  std::jthread painter_;
};

}  // namespace lanewise::cli
