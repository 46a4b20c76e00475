// Writes an evaluation's outputs to .npy files, whole or not at all.
#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "client/cli/io/temporary_name.h"
#include "client/pipe.h"

namespace lanewise::cli {

// Writes each file beside its path, and renames them once all are on disk. A path that is a pipe or
// a device is written in place; a symbolic link is followed.
class OutputFiles final : public client::Sink {
 public:
  // Opens the file of the next output.
  absl::Status Add(const std::string& path);

  absl::Status Begin(absl::Span<const TensorSpec> outputs) override;
  absl::Status Append(size_t output, const absl::Cord& bytes) override;

  // Without this, destruction removes what was written.
  absl::Status Commit();

 private:
  struct File {
    ~File();

    std::string path;
    // The path with its links followed, or what identifies a pipe. Empty for a device.
    std::filesystem::path destination;
    std::optional<TemporaryName> temporary;
    int descriptor = -1;
  };

  absl::Status Claim(File& file, std::filesystem::path destination) const;

  std::deque<File> files_;
};

}  // namespace lanewise::cli
