// Puts text from outside into messages safely.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace lanewise {

// `text` in single quotes, escaped to printable ASCII and cut short.
std::string Quoted(std::string_view text);

// `status` with "`context`: " before its message.
absl::Status InContext(std::string_view context, const absl::Status& status);

}  // namespace lanewise
