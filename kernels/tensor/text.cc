#include "kernels/tensor/text.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace lanewise {

std::string Quoted(std::string_view text) {
  constexpr size_t kLongest = 60;
  return absl::StrCat("'", absl::CHexEscape(text.substr(0, kLongest)),
                      text.size() > kLongest ? "...'" : "'");
}

absl::Status InContext(std::string_view context, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(context, ": ", status.message())};
}

}  // namespace lanewise
