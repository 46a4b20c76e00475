#include "client/cli/io/output_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "client/cli/io/npy.h"
#include "kernels/tensor/text.h"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

absl::Status CannotWrite(const std::string& path, int error = errno) {
  return absl::ErrnoToStatus(error, absl::StrCat("cannot write ", path));
}

}  // namespace

OutputFiles::File::~File() {
  if (descriptor >= 0) close(descriptor);
}

absl::Status OutputFiles::Claim(File& file, fs::path destination) const {
  for (const File& other : files_) {
    if (other.destination == destination) {
      return absl::InvalidArgumentError(absl::StrCat(file.path, " is named for two outputs"));
    }
  }
  file.destination = std::move(destination);
  return absl::OkStatus();
}

absl::Status OutputFiles::Add(const std::string& path) {
  File& file = files_.emplace_back(path);
  struct stat old;
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    if (S_ISFIFO(old.st_mode)) {
      ABSL_RETURN_IF_ERROR(Claim(file, absl::StrCat("pipe ", old.st_dev, " ", old.st_ino)));
    }
    file.descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    return file.descriptor >= 0 ? absl::OkStatus() : CannotWrite(path);
  }
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) return CannotWrite(path);

  std::error_code error;
  fs::path destination = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) return CannotWrite(path, error.value());
  ABSL_RETURN_IF_ERROR(Claim(file, std::move(destination)));
  file.temporary.emplace(file.destination.parent_path() /
                         absl::StrCat(".lanewise-", getpid(), "-", files_.size()));
  file.descriptor = open(file.temporary->path(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file.descriptor < 0 || (exists && fchmod(file.descriptor, old.st_mode & 0777) != 0)) {
    return CannotWrite(path);
  }
  return absl::OkStatus();
}

absl::Status OutputFiles::Begin(absl::Span<const TensorSpec> outputs) {
  if (outputs.size() != files_.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat("give one -o for each output: the expression has ", outputs.size(), ", not ",
                     files_.size()));
  }
  std::vector<absl::Cord> preambles;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const absl::StatusOr<std::string> preamble = NpyPreamble(outputs[i]);
    ABSL_RETURN_IF_ERROR(InContext(files_[i].path, preamble.status()));
    preambles.emplace_back(*preamble);
  }
  for (size_t i = 0; i < outputs.size(); ++i) ABSL_RETURN_IF_ERROR(Append(i, preambles[i]));
  return absl::OkStatus();
}

absl::Status OutputFiles::Append(size_t output, const absl::Cord& bytes) {
  const File& file = files_[output];
  for (std::string_view rest : bytes.Chunks()) {
    while (!rest.empty()) {
      const ssize_t written = write(file.descriptor, rest.data(), rest.size());
      if (written < 0 && errno != EINTR) return CannotWrite(file.path);
      if (written > 0) rest.remove_prefix(written);
    }
  }
  return absl::OkStatus();
}

absl::Status OutputFiles::Commit() {
  for (const File& file : files_) {
    if (file.temporary && fsync(file.descriptor) != 0) return CannotWrite(file.path);
  }
  for (const File& file : files_) {
    if (file.temporary && rename(file.temporary->path(), file.destination.c_str()) != 0) {
      return CannotWrite(file.path);
    }
  }
  return absl::OkStatus();
}

}  // namespace lanewise::cli
