#include "client/wire/target.h"

#include <arpa/inet.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "kernels/tensor/text.h"

namespace lanewise::client {
namespace {

// For HOST:PORT or [IPV6]:PORT. Anything else counts as a name.
Target OfAddress(std::string_view address) {
  const size_t colon = address.rfind(':');
  uint16_t port = 0;
  if (colon == std::string_view::npos || !absl::SimpleAtoi(address.substr(colon + 1), &port)) {
    return {};
  }
  const std::string host(address.substr(0, colon));
  if (host == "localhost") return {.is_local = true, .may_be_several = false};
  if (in_addr v4; inet_pton(AF_INET, host.c_str(), &v4) == 1) {
    return {.is_local = ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET, .may_be_several = false};
  }
  if (in6_addr v6; host.starts_with('[') && host.ends_with(']') &&
                   inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &v6) == 1) {
    return {.is_local = IN6_IS_ADDR_LOOPBACK(&v6), .may_be_several = false};
  }
  return {};
}

}  // namespace

absl::StatusOr<Target> Target::Parse(std::string_view text) {
  if (!text.contains(':') || text.starts_with("http://") || text.starts_with("https://")) {
    return absl::InvalidArgumentError("the target must be HOST:PORT or unix:PATH, not " +
                                      Quoted(text));
  }
  if (text.starts_with("unix:") || text.starts_with("unix-abstract:")) {
    return Target{.is_local = true, .may_be_several = false};
  }
  if (absl::ConsumePrefix(&text, "ipv4:") || absl::ConsumePrefix(&text, "ipv6:")) {
    const std::vector<std::string_view> addresses = absl::StrSplit(text, ',');
    return Target{.is_local = std::ranges::all_of(addresses, &Target::is_local, OfAddress),
                  .may_be_several = addresses.size() > 1};
  }
  return OfAddress(absl::StripPrefix(text, "dns:///"));
}

}  // namespace lanewise::client
