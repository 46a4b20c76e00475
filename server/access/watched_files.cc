#include "server/access/watched_files.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <utility>

#include "absl/log/absl_log.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "kernels/tensor/text.h"

namespace lanewise::server {
namespace {

absl::StatusOr<std::string> ReadCredentials(const std::string& path) {
  constexpr size_t kLargest = 1 << 20;
  std::error_code error;
  const size_t size = std::filesystem::file_size(path, error);
  if (error) return absl::InvalidArgumentError("cannot read it as a file: " + error.message());
  if (size > kLargest) return absl::InvalidArgumentError("it is over 1 MiB");
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (file == nullptr) {
    return absl::InvalidArgumentError(absl::StrCat("cannot read it: ", std::strerror(errno)));
  }
  std::string text(size, '\0');
  text.resize(std::fread(text.data(), 1, size, file.get()));
  return text;
}

}  // namespace

absl::StatusOr<WatchedFiles> WatchedFiles::Load(std::vector<File> files, Apply apply) {
  WatchedFiles watched(std::move(files), std::move(apply));
  watched.seen_ = watched.Read();
  ABSL_RETURN_IF_ERROR(watched.ApplySeen());
  return watched;
}

WatchedFiles::Texts WatchedFiles::Read() const {
  std::vector<std::string> texts;
  for (const File& file : files_) {
    absl::StatusOr<std::string> text = ReadCredentials(file.path);
    ABSL_RETURN_IF_ERROR(InContext(absl::StrCat(file.flag, " ", file.path), text.status()));
    texts.push_back(*std::move(text));
  }
  return texts;
}

absl::Status WatchedFiles::ApplySeen() {
  applied_ = seen_;
  return seen_.ok() ? InContext(Names(), apply_(*seen_)) : seen_.status();
}

void WatchedFiles::Poll() {
  const Texts before = std::exchange(seen_, Read());
  if (seen_ != before || seen_ == applied_) return;
  const absl::Status status = ApplySeen();
  ABSL_LOG_IF(INFO, status.ok()) << "Reloaded " << Names();
  ABSL_LOG_IF(WARNING, !status.ok()) << "Could not reload " << status.message();
}

std::string WatchedFiles::Names() const {
  return absl::StrJoin(files_, " and ", [](std::string* text, const File& file) {
    absl::StrAppend(text, file.flag, " ", file.path);
  });
}

}  // namespace lanewise::server
