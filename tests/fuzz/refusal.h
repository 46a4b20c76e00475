// What every message about bad input must be like.
#pragma once

#include <algorithm>

#include "absl/log/absl_check.h"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "tests/fuzz/choices.h"

namespace lanewise::fuzz {

// Counts the status by its code. A failure's text is one printable line that fits in a trailer.
inline void CheckStatus(Choices& choices, const absl::Status& status, const char* prefix = "") {
  choices.Reach(prefix + absl::StatusCodeToString(status.code()));
  const std::string_view text = status.message();
  ABSL_CHECK_EQ(text.empty(), status.ok()) << status;
  ABSL_CHECK_LE(text.size(), size_t{2048}) << status;
  ABSL_CHECK(std::ranges::all_of(text, absl::ascii_isprint)) << absl::CHexEscape(text);
}

inline bool BlamesInput(const absl::Status& status) {
  return absl::IsInvalidArgument(status) || absl::IsResourceExhausted(status);
}

}  // namespace lanewise::fuzz
