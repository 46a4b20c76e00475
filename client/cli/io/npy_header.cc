#include "client/cli/io/npy_header.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "kernels/tensor/text.h"

namespace lanewise::cli {
namespace {

// Such as "f4".
std::optional<std::string> TypeCode(DType dtype) {
  if (dtype == DType::kBFloat16 || dtype == DType::kComplex32) return std::nullopt;
  const std::array<std::string_view, 4> by_category = {"b", IsSigned(dtype) ? "i" : "u", "f", "c"};
  return absl::StrCat(by_category[static_cast<size_t>(CategoryOf(dtype))], SizeOf(dtype));
}

absl::Status Unsupported(std::string_view contents, std::string_view advice) {
  return absl::InvalidArgumentError(absl::StrCat("holds ", contents, "; ", advice));
}

absl::StatusOr<DType> DTypeForCode(std::string_view code) {
  for (const DTypeInfo& info : kDTypes) {
    if (TypeCode(info.dtype) == code) return info.dtype;
  }
  constexpr std::string_view kConvert = "convert it with .astype(float) before saving";
  switch (code.empty() ? '\0' : code.front()) {
    case 'O':
      return Unsupported("Python objects", kConvert);
    case 'S':
    case 'U':
      return Unsupported("strings", kConvert);
    case 'M':
    case 'm':
      return Unsupported("dates or durations", "convert it with .astype('int64') before saving");
    case 'f':
    case 'c':
      return Unsupported("long doubles", "convert it to float64 or complex128 before saving");
    default:
      return Unsupported(absl::StrCat("the unknown dtype ", Quoted(code)), kConvert);
  }
}

absl::Status Damaged(std::string_view key) {
  return absl::InvalidArgumentError(absl::StrCat("the header has no valid '", key, "'"));
}

// The header from the value of `key` on; empty if the key is missing.
std::string_view ValueOf(std::string_view header, std::string_view key) {
  const size_t start = header.find(absl::StrCat("'", key, "':"));
  return start == std::string_view::npos ? "" : header.substr(start + key.size() + 3);
}

// What stands between `open`, which starts `text`, and the next `close`.
std::optional<std::string_view> Enclosed(std::string_view text, char open, char close) {
  const size_t end = text.find(close, 1);
  if (!text.starts_with(open) || end == std::string_view::npos) return std::nullopt;
  return text.substr(1, end - 1);
}

absl::Status ParseDescr(std::string_view text, NpyHeader& header) {
  if (text.starts_with('[')) {
    return Unsupported("a structured array", "save each field as an array of its own");
  }
  std::optional<std::string_view> code = Enclosed(text, '\'', '\'');
  if (!code || code->empty()) return Damaged("descr");
  header.big_endian = code->starts_with('>');
  if (absl::StrContains("<>|=", code->front())) code->remove_prefix(1);
  ABSL_ASSIGN_OR_RETURN(header.spec.dtype, DTypeForCode(*code));
  return absl::OkStatus();
}

absl::StatusOr<Shape> ParseShape(std::string_view text) {
  const std::optional<std::string_view> sizes = Enclosed(text, '(', ')');
  if (!sizes) return Damaged("shape");
  Shape shape;
  for (const std::string_view size : absl::StrSplit(*sizes, ',', absl::SkipEmpty())) {
    // Python 2 wrote an L after each size.
    if (!absl::SimpleAtoi(absl::StripSuffix(size, "L"), &shape.emplace_back())) {
      return absl::InvalidArgumentError(
          absl::StrCat("the size ", Quoted(size), " in the header is not a 64-bit integer"));
    }
  }
  ABSL_RETURN_IF_ERROR(CheckedElementCount(shape).status());
  return shape;
}

}  // namespace

absl::StatusOr<NpyHeader> ParseNpyHeader(std::string_view text) {
  std::string compact(text);
  std::erase_if(compact, absl::ascii_isspace);
  std::ranges::replace(compact, '"', '\'');

  NpyHeader header;
  ABSL_RETURN_IF_ERROR(ParseDescr(ValueOf(compact, "descr"), header));
  ABSL_ASSIGN_OR_RETURN(header.spec.shape, ParseShape(ValueOf(compact, "shape")));
  const std::string_view order = ValueOf(compact, "fortran_order");
  header.fortran_order = order.starts_with("True");
  if (!header.fortran_order && !order.starts_with("False")) return Damaged("fortran_order");
  return header;
}

absl::StatusOr<std::string> NpyHeaderText(const TensorSpec& spec) {
  const std::optional<std::string> code = TypeCode(spec.dtype);
  if (!code) {
    return absl::InvalidArgumentError(absl::StrCat(
        ".npy has no ", NameOf(spec.dtype), "; widen the output with to(..., float32)",
        spec.dtype == DType::kComplex32 ? " on its parts, or with to(..., complex64)" : ""));
  }
  return absl::StrCat("{'descr': '", SizeOf(spec.dtype) == 1 ? "|" : "<", *code,
                      "', 'fortran_order': False, 'shape': (", absl::StrJoin(spec.shape, ", "),
                      spec.shape.size() == 1 ? "," : "", "), }");
}

}  // namespace lanewise::cli
