#include "client/wire/credentials.h"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "grpcpp/security/credentials.h"
#include "kernels/tensor/text.h"
#include "proto/pem.h"
#include "proto/token_file.h"

namespace lanewise::client {
namespace {

constexpr absl::Duration kRereadPeriod = absl::Seconds(1);
constexpr size_t kPemBytes = 4 << 20;
constexpr size_t kTokenBytes = 64 << 10;

// So that a program may change its folder.
FileText Unread(const std::string& path) {
  std::error_code error;
  const std::filesystem::path whole = std::filesystem::absolute(path, error);
  return {error ? path : whole.string()};
}

// What is no regular file, such as a pipe, is read only once.
absl::Status Reread(FileText& file, size_t limit) {
  std::error_code ignored;
  const bool is_regular = std::filesystem::is_regular_file(file.path, ignored);
  if (file.path.empty() || (!file.text.empty() && !is_regular)) return absl::OkStatus();
  std::ifstream stream(file.path, std::ios::binary);
  std::string text;
  for (char block[4096]; stream && text.size() <= limit; text.append(block, stream.gcount())) {
    stream.read(block, sizeof block);
  }
  if (!stream.is_open() || stream.bad()) {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot read ", file.path));
  }
  if (text.size() > limit) {
    return absl::InvalidArgumentError(absl::StrCat(file.path, " is longer than ", limit, " bytes"));
  }
  file.text = std::move(text);
  return absl::OkStatus();
}

absl::Status CheckCombination(const ConnectionOptions& options, bool target_is_local) {
  if (options.tls_cert_file.empty() != options.tls_key_file.empty()) {
    return absl::InvalidArgumentError(
        "a client certificate (--tls-cert) and its key (--tls-key) go together");
  }
  if (!options.tls_ca_file.empty()) return absl::OkStatus();
  if (!options.tls_cert_file.empty() || !options.tls_server_name.empty()) {
    return absl::InvalidArgumentError(
        "a client certificate or a server name needs TLS; name the CA to trust (--tls-ca)");
  }
  if (options.token_file.empty() || target_is_local || options.insecure) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the token would travel to ", options.target,
                   " in plain text; use TLS (--tls-ca), or allow that (--insecure)"));
}

}  // namespace

absl::StatusOr<std::shared_ptr<Credentials>> Credentials::Load(const ConnectionOptions& options,
                                                               bool target_is_local) {
  ABSL_RETURN_IF_ERROR(CheckCombination(options, target_is_local));
  std::shared_ptr<Credentials> self(new Credentials);
  const absl::MutexLock lock(self->mutex_);
  self->tls_ = {Unread(options.tls_ca_file), Unread(options.tls_cert_file),
                Unread(options.tls_key_file)};
  self->token_ = Unread(options.token_file);
  Current first;
  if (options.tls_ca_file.empty()) first.transport = grpc::InsecureChannelCredentials();
  ABSL_RETURN_IF_ERROR(self->UpdateTransport(first));
  ABSL_RETURN_IF_ERROR(self->UpdateToken(first));
  self->current_ = std::make_shared<Current>(std::move(first));
  return self;
}

std::shared_ptr<const Credentials::Current> Credentials::At(absl::Time now) {
  const absl::MutexLock lock(mutex_);
  if (absl::AbsDuration(now - read_at_) >= kRereadPeriod) {
    read_at_ = now;
    Current next = *current_;
    UpdateTransport(next).IgnoreError();
    UpdateToken(next).IgnoreError();
    current_ = std::make_shared<Current>(std::move(next));
  }
  return current_;
}

absl::Status Credentials::UpdateTransport(Current& current) {
  TlsFiles files = tls_;
  for (FileText* file : {&files.ca, &files.certificate, &files.key}) {
    ABSL_RETURN_IF_ERROR(Reread(*file, kPemBytes));
  }
  if (current.transport != nullptr && files == tls_) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(InContext(files.ca.path, CheckCertificates(files.ca.text)));
  if (!files.key.path.empty()) {
    ABSL_RETURN_IF_ERROR(InContext(absl::StrCat(files.certificate.path, " and ", files.key.path),
                                   CheckIdentity(files.certificate.text, files.key.text)));
  }
  current.transport = grpc::SslCredentials({.pem_root_certs = files.ca.text,
                                            .pem_private_key = files.key.text,
                                            .pem_cert_chain = files.certificate.text});
  tls_ = std::move(files);
  return absl::OkStatus();
}

absl::Status Credentials::UpdateToken(Current& current) {
  if (token_.path.empty()) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(Reread(token_, kTokenBytes));
  const TokenFile file = TokenFile::Parse(token_.text);
  ABSL_RETURN_IF_ERROR(InContext(token_.path, file.status));
  current.authorization = absl::StrCat("Bearer ", file.tokens.front());
  return absl::OkStatus();
}

}  // namespace lanewise::client
