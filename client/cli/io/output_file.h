// Writes files whole or not at all.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/types/span.h"

namespace lanewise::cli {

struct OutputFile {
  std::string path;
  std::string head;
  std::string_view body;  // Follows `head`.
};

// Writes each file beside its path, and renames them once all are on disk. A path that is a pipe or
// a device is written in place; a symbolic link is followed.
absl::Status WriteFiles(absl::Span<const OutputFile> files);

}  // namespace lanewise::cli
