// Who may call the server: TLS, client certificates and tokens, from files that may change.
#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "grpcpp/security/server_credentials.h"
#include "server/access/tokens.h"
#include "server/access/watched_files.h"
#include "server/address.h"
#include "server/options.h"

namespace lanewise::server {

class Access {
 public:
  // Fails if a file is wrong, or if the options would leave `address` open to others unasked.
  static absl::StatusOr<std::unique_ptr<Access>> Open(const Options& options,
                                                      const Address& address);

  const std::shared_ptr<grpc::ServerCredentials>& credentials() const { return credentials_; }
  const Tokens& tokens() const { return tokens_; }

  // Takes up changed files. To be called now and then, by one thread.
  void Reload();

 private:
  explicit Access(bool needs_token) : tokens_(needs_token) {}

  absl::Status Watch(std::vector<WatchedFiles::File> files, WatchedFiles::Apply apply);
  absl::Status UseTls(const Options& options);

  Tokens tokens_;
  std::shared_ptr<grpc::ServerCredentials> credentials_ = grpc::InsecureServerCredentials();
  std::vector<WatchedFiles> watched_;
};

}  // namespace lanewise::server
