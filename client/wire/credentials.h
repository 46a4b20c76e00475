// The certificates and the token of a client, which follow their files.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "client/options.h"

namespace grpc {
class ChannelCredentials;
}  // namespace grpc

namespace lanewise::client {

// A file, and what it held when it was read.
struct FileText {
  bool operator==(const FileText&) const = default;

  std::string path;
  std::string text;
};

// Thread-safe.
class Credentials {
 public:
  struct Current {
    // The same object for as long as the certificates are the same.
    std::shared_ptr<grpc::ChannelCredentials> transport;
    // The value of the header, or empty.
    std::string authorization;
  };

  static absl::StatusOr<std::shared_ptr<Credentials>> Load(const ConnectionOptions& options,
                                                           bool target_is_local);

  // Reads the files again, at most once a second. While they are missing or unfit, as in the
  // middle of a rotation, the last good ones stand.
  std::shared_ptr<const Current> At(absl::Time now) ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  struct TlsFiles {
    bool operator==(const TlsFiles&) const = default;

    FileText ca, certificate, key;
  };

  Credentials() = default;

  absl::Status UpdateTransport(Current& current) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status UpdateToken(Current& current) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  absl::Mutex mutex_;
  TlsFiles tls_ ABSL_GUARDED_BY(mutex_);
  FileText token_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const Current> current_ ABSL_GUARDED_BY(mutex_);
  absl::Time read_at_ ABSL_GUARDED_BY(mutex_) = absl::Now();
};

}  // namespace lanewise::client
