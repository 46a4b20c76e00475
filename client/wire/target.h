// What a target's text says about the servers behind it, before any name is resolved.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"

namespace lanewise::client {

struct Target {
  static absl::StatusOr<Target> Parse(std::string_view text);

  // Whether it can lead only to this machine.
  bool is_local = false;
  // Whether it is a list of addresses, or a name that may resolve to several servers.
  bool may_be_several = true;
};

}  // namespace lanewise::client
