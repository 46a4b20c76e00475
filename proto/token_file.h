// The file of bearer tokens, which the server and its clients can share.
#pragma once

#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace lanewise {

struct TokenFile {
  // `text` has a token a line, blank lines and # comments. It must outlast the result.
  static TokenFile Parse(std::string_view text);

  // Those of the good lines, even if others are bad.
  std::vector<std::string_view> tokens;
  // Names the first bad line, without its text.
  absl::Status status;
};

}  // namespace lanewise
