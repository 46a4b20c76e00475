#include "client/cli/io/progress.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <iostream>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/io/print.h"

namespace lanewise::cli {

void ShowStatus(std::string_view line) {
  static const bool kTerminal = isatty(STDERR_FILENO) != 0;
  if (kTerminal) std::cerr << absl::StrCat("\r\x1b[K", line);
}

ProgressBar::ProgressBar(client::Sources& sources, client::Sink& sink) : sink_(sink) {
  for (auto& [name, source] : sources) {
    total_ += source.spec.bytes();
    // A retry reads again from the start, which then counts only once.
    source.read = [this, read = std::move(source.read), counted = std::make_shared<size_t>()](
                      size_t offset, size_t size) {
      sent_ += offset + size - std::exchange(*counted, offset + size);
      return read(offset, size);
    };
  }
  painter_ = std::jthread([this](const std::stop_token& stop) { Draw(stop); });
}

absl::Status ProgressBar::Begin(absl::Span<const TensorSpec> outputs) {
  for (const TensorSpec& spec : outputs) total_ += spec.bytes();
  return sink_.Begin(outputs);
}

absl::Status ProgressBar::Append(size_t output, const absl::Cord& bytes) {
  received_ += bytes.size();
  return sink_.Append(output, bytes);
}

void ProgressBar::Draw(const std::stop_token& stop) const {
  constexpr int kWidth = 25;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  do {
    const uint64_t passed = sent_ + received_;
    const uint64_t percent = 100 * passed / std::max<uint64_t>(total_, 1);
    ShowStatus(absl::StrFormat("[%-*s] %3d%%  %s sent, %s received", kWidth,
                               std::string(percent * kWidth / 100, '#'), percent, BytesText(sent_),
                               BytesText(received_)));
  } while (!std::condition_variable_any().wait_for(lock, stop, std::chrono::milliseconds(100),
                                                   [&] { return stop.stop_requested(); }));
  ShowStatus("");
}

}  // namespace lanewise::cli
