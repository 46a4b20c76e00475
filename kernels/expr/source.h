// An expression's text, and errors that point into it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"

namespace lanewise::expr {

// A range of bytes in the text.
struct Span {
  uint32_t begin = 0;
  uint32_t end = 0;
};

class Source {
 public:
  explicit Source(std::string_view text) : text_(text) {}

  std::string_view text() const { return text_; }
  std::string_view Text(Span span) const { return text_.substr(span.begin, span.end - span.begin); }

  // The text of `span`, fit for a message.
  std::string Quote(Span span) const;

  // "column 5", or "line 2, column 5" if the text has several lines.
  std::string Position(Span span) const;

  // INVALID_ARGUMENT, with the position before the message.
  template <class... Parts>
  absl::Status Error(Span span, const Parts&... parts) const {
    return absl::InvalidArgumentError(absl::StrCat(Position(span), ": ", parts...));
  }

 private:
  std::string_view text_;
};

// "; did you mean 'digamma'?" for the candidate that `name` is a slip away from, else "".
std::string Suggestion(std::string_view name, absl::Span<const std::string_view> candidates);

}  // namespace lanewise::expr
