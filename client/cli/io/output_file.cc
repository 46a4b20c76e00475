#include "client/cli/io/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <map>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

// The temporary file of each destination.
using Staged = std::map<fs::path, fs::path>;

absl::Status CannotWrite(const std::string& path, int error = errno) {
  return absl::ErrnoToStatus(error, absl::StrCat("cannot write ", path));
}

absl::Status WriteContents(int descriptor, const OutputFile& file) {
  for (std::string_view rest : {std::string_view(file.head), file.body}) {
    while (!rest.empty()) {
      const ssize_t written = write(descriptor, rest.data(), rest.size());
      if (written < 0 && errno != EINTR) return CannotWrite(file.path);
      if (written > 0) rest.remove_prefix(written);
    }
  }
  return absl::OkStatus();
}

absl::Status WriteInPlace(const OutputFile& file) {
  const int descriptor = open(file.path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return CannotWrite(file.path);
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  return WriteContents(descriptor, file);
}

absl::Status Stage(const OutputFile& file, Staged& staged) {
  struct stat old;
  const bool exists = stat(file.path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return WriteInPlace(file);
  if (exists ? access(file.path.c_str(), W_OK) != 0 : errno != ENOENT)
    return CannotWrite(file.path);

  std::error_code error;
  const fs::path destination = fs::weakly_canonical(fs::absolute(file.path, error), error);
  if (error) return CannotWrite(file.path, error.value());
  if (staged.contains(destination)) {
    return absl::InvalidArgumentError(absl::StrCat(file.path, " is named for two outputs"));
  }
  const fs::path temporary =
      destination.parent_path() / absl::StrCat(".lanewise-", getpid(), "-", staged.size());
  const int descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) return CannotWrite(file.path);
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  staged[destination] = temporary;
  if (exists && fchmod(descriptor, old.st_mode & 0777) != 0) return CannotWrite(file.path);
  ABSL_RETURN_IF_ERROR(WriteContents(descriptor, file));
  return fsync(descriptor) == 0 ? absl::OkStatus() : CannotWrite(file.path);
}

}  // namespace

absl::Status WriteFiles(absl::Span<const OutputFile> files) {
  Staged staged;
  const absl::Cleanup remover = [&staged] {
    for (const auto& [destination, temporary] : staged) unlink(temporary.c_str());
  };
  for (const OutputFile& file : files) ABSL_RETURN_IF_ERROR(Stage(file, staged));
  for (const auto& [destination, temporary] : staged) {
    if (rename(temporary.c_str(), destination.c_str()) != 0) return CannotWrite(destination);
  }
  return absl::OkStatus();
}

}  // namespace lanewise::cli
