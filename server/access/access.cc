#include "server/access/access.h"

#include <utility>

#include "absl/log/absl_log.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "grpcpp/security/tls_certificate_provider.h"
#include "proto/pem.h"

namespace lanewise::server {
namespace {

absl::Status CheckExposure(const Options& options, const Address& address) {
  const bool checks_callers = !options.token_file.empty() || !options.tls_client_ca.empty();
  if (address.IsLocal() || (!options.tls_cert.empty() && checks_callers)) return absl::OkStatus();
  const char* risk = !options.tls_cert.empty() ? "anyone can call the server"
                     : checks_callers          ? "anyone can read the traffic and the tokens"
                                               : "anyone can call the server and read the traffic";
  const std::string exposure = absl::StrCat("--listen ", address.Text(), " is beyond loopback");
  ABSL_LOG_IF(WARNING, options.insecure) << exposure << ", and " << risk;
  if (options.insecure) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(exposure,
                   ", which needs --tls-cert and --tls-key with --token-file or --tls-client-ca; "
                   "or pass --insecure, and ",
                   risk));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Access>> Access::Open(const Options& options,
                                                     const Address& address) {
  ABSL_RETURN_IF_ERROR(CheckExposure(options, address));
  std::unique_ptr<Access> access(new Access(!options.token_file.empty()));
  if (access->tokens_.AreRequired()) {
    ABSL_RETURN_IF_ERROR(access->Watch(
        {{"--token-file", options.token_file}},
        [&tokens = access->tokens_](const auto& texts) { return tokens.Replace(texts[0]); }));
  }
  if (!options.tls_cert.empty() || !options.tls_key.empty() || !options.tls_client_ca.empty()) {
    ABSL_RETURN_IF_ERROR(access->UseTls(options));
  }
  return access;
}

absl::Status Access::Watch(std::vector<WatchedFiles::File> files, WatchedFiles::Apply apply) {
  ABSL_ASSIGN_OR_RETURN(WatchedFiles watched,
                        WatchedFiles::Load(std::move(files), std::move(apply)));
  watched_.push_back(std::move(watched));
  return absl::OkStatus();
}

absl::Status Access::UseTls(const Options& options) {
  namespace tls = grpc::experimental;
  if (options.tls_cert.empty() || options.tls_key.empty()) {
    return absl::InvalidArgumentError("TLS needs both --tls-cert and --tls-key");
  }
  const auto provider = std::make_shared<tls::InMemoryCertificateProvider>();
  ABSL_RETURN_IF_ERROR(
      Watch({{"--tls-cert", options.tls_cert}, {"--tls-key", options.tls_key}},
            [provider](const std::vector<std::string>& texts) -> absl::Status {
              ABSL_RETURN_IF_ERROR(CheckIdentity(texts[0], texts[1]));
              return provider->UpdateIdentityKeyCertPair(
                  std::vector<tls::IdentityKeyOrSignerCertPair>{{texts[1], texts[0]}});
            }));
  ABSL_ASSIGN_OR_RETURN(auto settings, tls::TlsServerCredentialsOptions::Create(provider));
  if (!options.tls_client_ca.empty()) {
    ABSL_RETURN_IF_ERROR(Watch({{"--tls-client-ca", options.tls_client_ca}},
                               [provider](const std::vector<std::string>& texts) -> absl::Status {
                                 ABSL_RETURN_IF_ERROR(CheckCertificates(texts[0]));
                                 return provider->UpdateRoot(texts[0]);
                               }));
    settings.set_root_certificate_provider(provider);
    settings.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  credentials_ = tls::TlsServerCredentials(settings);
  return absl::OkStatus();
}

void Access::Reload() {
  for (WatchedFiles& files : watched_) files.Poll();
}

}  // namespace lanewise::server
