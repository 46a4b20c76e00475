#include "proto/token_file.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace lanewise {

TokenFile TokenFile::Parse(std::string_view text) {
  TokenFile file;
  int number = 0;
  for (std::string_view line : absl::StrSplit(absl::StripPrefix(text, "\xEF\xBB\xBF"), '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line.starts_with('#')) continue;
    if (std::ranges::all_of(line, absl::ascii_isgraph)) {
      file.tokens.push_back(line);
      continue;
    }
    file.status.Update(absl::InvalidArgumentError(absl::StrCat(
        "line ", number, " is no token: one has only visible ASCII characters, saved as UTF-8")));
  }
  if (file.tokens.empty()) file.status.Update(absl::InvalidArgumentError("it holds no token"));
  return file;
}

}  // namespace lanewise
