#include "server/access/tokens.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace lanewise::server {

Tokens::Digest Tokens::DigestOf(std::string_view token) {
  Digest digest;
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
}

absl::Status Tokens::Replace(std::string_view text) {
  std::vector<Digest> digests;
  absl::Status status;
  int number = 0;
  for (std::string_view line : absl::StrSplit(absl::StripPrefix(text, "\xEF\xBB\xBF"), '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line.starts_with('#')) continue;
    if (std::ranges::all_of(line, absl::ascii_isgraph)) {
      digests.push_back(DigestOf(line));
      continue;
    }
    status.Update(absl::InvalidArgumentError(absl::StrCat(
        "line ", number, " is no token: one has only visible ASCII characters, saved as UTF-8")));
  }
  if (digests.empty()) status.Update(absl::InvalidArgumentError("it holds no token"));
  const Lock lock(mutex_);
  digests_ = std::move(digests);
  return status;
}

absl::Status Tokens::Check(std::string_view authorization) const {
  constexpr std::string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(authorization, kScheme)) {
    return absl::UnauthenticatedError(
        "the server needs a token, in the header 'authorization: Bearer TOKEN'");
  }
  const Digest given = DigestOf(absl::StripAsciiWhitespace(authorization.substr(kScheme.size())));
  bool known = false;
  const Lock lock(mutex_);
  for (const Digest& digest : digests_) {
    known |= CRYPTO_memcmp(digest.data(), given.data(), given.size()) == 0;
  }
  return known ? absl::OkStatus() : absl::UnauthenticatedError("the token is not valid");
}

}  // namespace lanewise::server
