// The bearer tokens that the server accepts.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "kernels/base/mutex.h"

namespace lanewise::server {

// Thread-safe.
class Tokens {
 public:
  explicit Tokens(bool required) : required_(required) {}

  bool AreRequired() const { return required_; }

  // Takes a file's text, with a token on each line, in place of all before. Lines that are no
  // tokens are left out, and are an error, as is having none: what was removed must stop working.
  absl::Status Replace(std::string_view text) ABSL_LOCKS_EXCLUDED(mutex_);

  // `authorization` is that header, or empty. The time taken tells nothing about any token.
  absl::Status Check(std::string_view authorization) const ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  using Digest = std::array<unsigned char, 32>;

  static Digest DigestOf(std::string_view token);

  const bool required_;
  mutable Mutex mutex_;
  std::vector<Digest> digests_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace lanewise::server
