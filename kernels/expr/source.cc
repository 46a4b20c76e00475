#include "kernels/expr/source.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "kernels/tensor/text.h"

namespace lanewise::expr {
namespace {

// The fewest insertions, deletions, changes and swaps of neighbours that turn `a` into `b`.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector table(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      size_t& best = table[i][j];
      best = std::max(i, j);
      if (i == 0 || j == 0) continue;
      const size_t change = absl::ascii_tolower(a[i - 1]) == absl::ascii_tolower(b[j - 1]) ? 0 : 1;
      best = std::min({table[i - 1][j] + 1, table[i][j - 1] + 1, table[i - 1][j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        best = std::min(best, table[i - 2][j - 2] + 1);
      }
    }
  }
  return table.back().back();
}

}  // namespace

std::string Source::Quote(Span span) const { return Quoted(Text(span)); }

std::string Source::Position(Span span) const {
  const std::string_view before = text_.substr(0, span.begin);
  std::string column = absl::StrCat("column ", before.size() - (before.rfind('\n') + 1) + 1);
  if (!text_.contains('\n')) return column;
  return absl::StrCat("line ", std::ranges::count(before, '\n') + 1, ", ", column);
}

std::string Suggestion(std::string_view name, absl::Span<const std::string_view> candidates) {
  constexpr size_t kLongestName = 40;
  if (name.size() > kLongestName) return "";
  size_t to_beat = std::min<size_t>(name.size() / 3, 2) + 1;
  std::string suggestion;
  for (const std::string_view candidate : candidates) {
    const size_t gap =
        std::max(name.size(), candidate.size()) - std::min(name.size(), candidate.size());
    if (candidate.size() > kLongestName || gap >= to_beat) continue;
    const size_t distance = EditDistance(name, candidate);
    if (distance >= to_beat) continue;
    to_beat = distance;
    suggestion = absl::StrCat("; did you mean ", Quoted(candidate), "?");
  }
  return suggestion;
}

}  // namespace lanewise::expr
