#include "server/access/tokens.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "proto/token_file.h"

namespace lanewise::server {

Tokens::Digest Tokens::DigestOf(std::string_view token) {
  Digest digest;
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
}

absl::Status Tokens::Replace(std::string_view text) {
  const TokenFile file = TokenFile::Parse(text);
  std::vector<Digest> digests(file.tokens.size());
  std::ranges::transform(file.tokens, digests.begin(), DigestOf);
  const Lock lock(mutex_);
  digests_ = std::move(digests);
  return file.status;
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
