// Addresses to listen on.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace lanewise::server {

struct Address {
  // "HOST:PORT", with an IPv6 host in brackets, or "unix:PATH". Port 0 stands for any free one.
  static absl::StatusOr<Address> Parse(std::string_view text);

  bool IsUnix() const { return !path.empty(); }
  // Whether only this machine reaches it.
  bool IsLocal() const;
  std::string Text() const;

  std::string host;
  int port = 0;
  std::string path;
};

}  // namespace lanewise::server
