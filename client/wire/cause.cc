#include "client/wire/cause.h"

#include <algorithm>
#include <initializer_list>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace lanewise::client {
namespace {

// OpenSSL writes its reasons as words, and BoringSSL as CONSTANTS.
bool Mentions(std::string_view message, std::initializer_list<std::string_view> phrases) {
  const std::string words = absl::StrReplaceAll(absl::AsciiStrToLower(message), {{"_", " "}});
  return std::ranges::any_of(phrases, [&](auto phrase) { return words.contains(phrase); });
}

// gRPC wraps the cause in the name of each layer that it passed.
std::string_view Innermost(std::string_view message) {
  for (const std::string_view wrapper :
       {" error: ", "Failed to connect to remote host: ", "routines::"}) {
    const size_t start = message.rfind(wrapper);
    if (start != std::string_view::npos) message.remove_prefix(start + wrapper.size());
  }
  return message;
}

// A server gives no reason when it refuses a handshake.
std::string_view LikelyReasonToHangUp(const ConnectionOptions& options) {
  if (options.tls_ca_file.empty()) return "it may expect TLS (--tls-ca)";
  if (options.tls_cert_file.empty()) {
    return "it may expect a client certificate (--tls-cert and --tls-key)";
  }
  return "it may not accept the client certificate";
}

}  // namespace

bool FailedHealthCheck(std::string_view message) {
  return Mentions(message, {"backend unhealthy", "health check"});
}

bool MetRetiredConnection(std::string_view message) {
  return Mentions(message, {"debug text: max age", "debug text: max idle"});
}

std::string CauseIn(std::string_view message, const ConnectionOptions& options) {
  if (Mentions(message, {"certificate verify failed"})) {
    return absl::StrCat("the server's certificate is not trusted by ", options.tls_ca_file, " (",
                        Innermost(message), ")");
  }
  if (Mentions(message, {"hostname verification", "is not in peer certificate"})) {
    return "the server's certificate is for another name; give the right one (--tls-server-name)";
  }
  if (Mentions(message, {"wrong version number"})) return "the server does not use TLS";
  if (Mentions(message, {"last error"}) &&
      Mentions(message, {"socket closed", "connection reset", "broken pipe", "end of tcp"})) {
    return absl::StrCat("the server closed the connection; ", LikelyReasonToHangUp(options));
  }
  return std::string(Innermost(message));
}

}  // namespace lanewise::client
