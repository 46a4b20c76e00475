// A file that must not outlast its writer.
#pragma once

#include <string>

namespace lanewise::cli {

// Removes whatever has this name when it is destroyed, or when a signal such as Ctrl-C's ends the
// process. All are made and destroyed on one thread.
class TemporaryName {
 public:
  explicit TemporaryName(std::string path);
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName();

  const char* path() const { return path_; }

 private:
  const char* path_;
};

}  // namespace lanewise::cli
