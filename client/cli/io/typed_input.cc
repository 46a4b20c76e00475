#include "client/cli/io/typed_input.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "client/cli/io/typed_number.h"
#include "kernels/tensor/text.h"

namespace lanewise::cli {
namespace {

// What closes the outermost list, which needs no brackets.
constexpr char kEnd = '\0';

// Without what comes with pasted text (a byte-order mark, typographic minus signs and no-break
// spaces) and without the underscores of "1_000".
std::string Normalised(std::string_view typed) {
  const std::string text =
      absl::StrReplaceAll(typed, {{"\uFEFF", ""}, {"\u2212", "-"}, {"\u00A0", " "}});
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool groups_digits = text[i] == '_' && i > 0 && absl::ascii_isdigit(text[i - 1]) &&
                               absl::ascii_isdigit(text[i + 1]);
    if (!groups_digits) plain.push_back(text[i]);
  }
  return plain;
}

absl::Status Invalid(const auto&... pieces) {
  return absl::InvalidArgumentError(absl::StrCat(pieces...));
}

class ListParser {
 public:
  explicit ListParser(std::string_view text) : rest_(text) {}

  // Reads items up to `close`, and returns their shape.
  absl::StatusOr<Shape> ParseList(char close, size_t depth) {
    List list;
    while (Peek() != close) {
      if (rest_.empty()) return Invalid("a closing '", std::string(1, close), "' is missing");
      ABSL_RETURN_IF_ERROR(AddItem(list, depth));
      const bool comma = Peek() == ',' && absl::ConsumePrefix(&rest_, ",");
      list.commas |= comma;
      list.spaces |= !comma && Peek() != close && !rest_.empty();
    }
    if (close != kEnd) rest_.remove_prefix(1);
    return ShapeOf(list, close);
  }

  const std::vector<TypedNumber>& numbers() const { return numbers_; }

 private:
  struct List {
    int64_t size = 0;
    Shape item;
    bool commas = false;
    bool spaces = false;
  };

  absl::StatusOr<Shape> ShapeOf(List list, char close) const {
    if (list.commas && list.spaces) {
      return Invalid("both commas and spaces separate the values; use one of them, a point for ",
                     "decimals, and brackets for rows");
    }
    if (list.size != 1 || list.commas || close == ']') {
      list.item.insert(list.item.begin(), list.size);
    } else if (close == ')' && list.item.empty() && numbers_.back().imaginary.empty()) {
      // Python writes a complex number in parentheses, and a spreadsheet a negative one.
      return Invalid(Quoted(numbers_.back().text), " stands alone in parentheses; write a minus ",
                     "sign for a negative, or [] for a list");
    }
    return list.item;
  }

  char Peek() {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    return rest_.empty() ? kEnd : rest_.front();
  }

  absl::Status AddItem(List& list, size_t depth) {
    ABSL_ASSIGN_OR_RETURN(const Shape item, ParseItem(depth));
    if (list.size > 0 && item != list.item) {
      return Invalid("the lists are ragged: shape ", ShapeText(item), " follows shape ",
                     ShapeText(list.item));
    }
    list.item = item;
    ++list.size;
    return absl::OkStatus();
  }

  absl::StatusOr<Shape> ParseItem(size_t depth) {
    if (depth > kMaxRank) return Invalid("the lists nest deeper than ", kMaxRank);
    if (absl::ConsumePrefix(&rest_, "[")) return ParseList(']', depth + 1);
    if (absl::ConsumePrefix(&rest_, "(")) return ParseList(')', depth + 1);
    ABSL_RETURN_IF_ERROR(ParseNumber());
    return absl::StatusOr<Shape>(std::in_place);
  }

  absl::Status ParseNumber() {
    const std::optional<TypedNumber> number = ScanNumber(rest_);
    const size_t length = number ? number->text.size() : 0;
    const std::string_view word = rest_.substr(0, rest_.find_first_of(kNumberDelimiters, length));
    if (word.empty()) return Invalid("expected a number at ", Quoted(rest_));
    if (word.size() != length) {
      return Invalid(Quoted(word), " is not a number",
                     word.contains(';') ? "; separate values with commas" : "");
    }
    if (word.size() > 1 && word[0] == '0' && absl::ascii_isdigit(word[1])) {
      return Invalid(Quoted(word), " has a leading zero; commas separate values, not thousands");
    }
    numbers_.push_back(*number);
    rest_.remove_prefix(length);
    return absl::OkStatus();
  }

  std::string_view rest_;
  std::vector<TypedNumber> numbers_;
};

DType DefaultDType(const std::vector<TypedNumber>& numbers) {
  if (numbers.empty()) return DType::kFloat64;
  const Category highest = std::ranges::max(numbers, {}, &TypedNumber::category).category;
  if (highest == Category::kBool) return DType::kBool;
  return highest == Category::kComplex ? DType::kComplex128 : DType::kFloat64;
}

}  // namespace

absl::StatusOr<Tensor> ParseTypedTensor(std::string_view text, std::optional<DType> dtype) {
  const std::string plain = Normalised(text);
  if (absl::StripAsciiWhitespace(plain).empty()) {
    return Invalid("there is no value; an empty tensor is []");
  }
  ListParser parser(plain);
  ABSL_ASSIGN_OR_RETURN(const Shape shape, parser.ParseList(kEnd, 0));
  ABSL_RETURN_IF_ERROR(CheckedElementCount(shape).status());
  const TensorSpec spec = {dtype.value_or(DefaultDType(parser.numbers())), shape};
  ABSL_ASSIGN_OR_RETURN(Tensor tensor, Tensor::OnHost(spec));
  std::byte* element = tensor.buffer.data();
  for (const TypedNumber& number : parser.numbers()) {
    ABSL_RETURN_IF_ERROR(StoreNumber(number, spec.dtype, element));
    element += SizeOf(spec.dtype);
  }
  return tensor;
}

}  // namespace lanewise::cli
