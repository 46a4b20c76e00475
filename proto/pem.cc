#include "proto/pem.h"

#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <memory>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"

namespace lanewise {
namespace {

// OpenSSL's clean-up at exit races with gRPC's threads, and can crash the program. gRPC switches it
// off too, but only the first use of OpenSSL can, and that is often a check here.
[[maybe_unused]] const int kNoCleanUpAtExit = OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);

template <class T, auto Free>
using Owned = std::unique_ptr<T, decltype([](T* object) { Free(object); })>;

auto ReaderOf(const std::string& text) {
  return Owned<BIO, BIO_free>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

// Without this, OpenSSL would ask at the terminal.
int NoPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

auto NextCertificate(BIO* reader) {
  return Owned<X509, X509_free>(PEM_read_bio_X509_AUX(reader, nullptr, NoPassword, nullptr));
}

}  // namespace

absl::Status CheckCertificates(const std::string& text) {
  const absl::Cleanup clear = ERR_clear_error;
  const auto reader = ReaderOf(text);
  int count = 0;
  while (NextCertificate(reader.get()) != nullptr) ++count;
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    return absl::InvalidArgumentError(absl::StrCat("certificate ", count + 1, " is damaged"));
  }
  return count > 0 ? absl::OkStatus()
                   : absl::InvalidArgumentError("there is no certificate in PEM format, as UTF-8");
}

absl::Status CheckIdentity(const std::string& chain, const std::string& key) {
  ABSL_RETURN_IF_ERROR(CheckCertificates(chain));
  const absl::Cleanup clear = ERR_clear_error;
  const Owned<EVP_PKEY, EVP_PKEY_free> parsed(
      PEM_read_bio_PrivateKey(ReaderOf(key).get(), nullptr, NoPassword, nullptr));
  if (parsed == nullptr) {
    return absl::InvalidArgumentError(
        "there is no private key in PEM format, as UTF-8 and without a password");
  }
  const auto certificate = NextCertificate(ReaderOf(chain).get());
  if (X509_check_private_key(certificate.get(), parsed.get()) != 1) {
    return absl::InvalidArgumentError("the key is not that of the first certificate");
  }
  const Owned<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_server_method()));
  if (SSL_CTX_use_certificate(context.get(), certificate.get()) != 1) {
    return absl::InvalidArgumentError(absl::StrCat("OpenSSL refuses the certificate: ",
                                                   ERR_reason_error_string(ERR_peek_last_error())));
  }
  return absl::OkStatus();
}

}  // namespace lanewise
