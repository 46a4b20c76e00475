// Files that are read again when they change, however they are replaced.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace lanewise::server {

// Files that belong together, such as a certificate and its key. Not thread-safe.
class WatchedFiles {
 public:
  struct File {
    std::string flag;
    std::string path;
  };
  // Gets the text of each file.
  using Apply = std::function<absl::Status(const std::vector<std::string>&)>;

  // Reads and applies them.
  static absl::StatusOr<WatchedFiles> Load(std::vector<File> files, Apply apply);

  // Applies a change once two calls in a row have seen it, which passes over half-written files.
  // Logs the outcome.
  void Poll();

 private:
  using Texts = absl::StatusOr<std::vector<std::string>>;

  WatchedFiles(std::vector<File> files, Apply apply)
      : files_(std::move(files)), apply_(std::move(apply)) {}

  Texts Read() const;
  absl::Status ApplySeen();
  std::string Names() const;

  std::vector<File> files_;
  Apply apply_;
  Texts seen_;
  Texts applied_;
};

}  // namespace lanewise::server
