#include "client/cli/load/workload.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "kernels/tensor/number.h"

namespace lanewise::cli {
namespace {

bool IsWordCharacter(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; }

// Removes and returns a word, a string, a comment, a comparison or one other character.
std::string_view TakeToken(std::string_view& text) {
  size_t length = 1;
  if (IsWordCharacter(text[0])) {
    length = std::ranges::find_if_not(text, IsWordCharacter) - text.begin();
  } else if (text[0] == '"' || text[0] == '\'') {
    length = std::min(text.find(text[0], 1), text.size()) + 1;
  } else if (text[0] == '#') {
    length = text.find('\n');
  } else if (absl::StrContains("<>=!", text[0]) && text.substr(1).starts_with('=')) {
    length = 2;
  }
  const std::string_view token = text.substr(0, length);
  text.remove_prefix(token.size());
  return token;
}

// Whether `token`, with `rest` after it, is a variable rather than a function or a constant.
bool IsVariable(std::string_view token, std::string_view rest) {
  for (const std::string_view constant : {"True", "False", "None", "pi", "e", "inf", "nan"}) {
    if (token == constant) return false;
  }
  const size_t next = rest.find_first_not_of(" \t");
  const bool called = next != std::string_view::npos && rest[next] == '(';
  return (absl::ascii_isalpha(token[0]) || token[0] == '_') && !token.contains('.') && !called &&
         !DTypeNamed(token);
}

struct Statement {
  std::vector<std::string_view> assigned;
  std::vector<std::string_view> read;
};

Statement TakeStatement(std::string_view& text) {
  Statement statement;
  int depth = 0;
  while (!text.empty()) {
    const std::string_view token = TakeToken(text);
    if (depth == 0 && (token == ";" || token == "\n")) break;
    depth += int{token == "(" || token == "["} - int{token == ")" || token == "]"};
    const std::string_view next = absl::StripLeadingAsciiWhitespace(text);
    const bool keyword = depth > 0 && next.starts_with('=') && !next.starts_with("==");
    if (IsVariable(token, text) && !keyword) statement.read.push_back(token);
    if (token == "=" && depth == 0) statement.assigned.swap(statement.read);
  }
  return statement;
}

absl::StatusOr<Range> RangeFor(DType dtype, Range asked) {
  if (dtype == DType::kBool) return Range{0, 1};
  const Range range = CategoryOf(dtype) == Category::kInteger
                          ? Range{std::ceil(asked.low), std::floor(asked.high)}
                          : asked;
  if (range.low <= range.high && std::isfinite(range.high - range.low) && Holds(dtype, range.low) &&
      Holds(dtype, range.high)) {
    return range;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("cannot draw ", NameOf(dtype), " values from ", asked.low, " to ", asked.high));
}

void Fill(const Tensor& tensor, Range range, std::mt19937_64& random) {
  // A larger tensor repeats this many values. It is prime, so that no two tiles or chunks agree.
  constexpr size_t kDistinct = 65521;
  const DType part = RealOf(tensor.spec.dtype);
  const bool whole = CategoryOf(part) < Category::kFloat;
  std::uniform_real_distribution<double> uniform(range.low, range.high + (whole ? 1 : 0));
  const size_t bytes = tensor.spec.bytes();
  const size_t block = std::min(bytes, kDistinct * SizeOf(part));
  std::byte* const data = tensor.buffer.data();
  for (size_t at = 0; at < block; at += SizeOf(part)) {
    const double value = uniform(random);
    WriteElement(part, std::min(whole ? std::floor(value) : value, range.high), data + at);
  }
  for (size_t at = block; at < bytes; at += block) {
    std::memcpy(data + at, data, std::min(block, bytes - at));
  }
}

}  // namespace

std::set<std::string> InputNames(std::string_view expression) {
  std::set<std::string> inputs;
  std::set<std::string_view> assigned;
  while (!expression.empty()) {
    const Statement statement = TakeStatement(expression);
    for (const std::string_view name : statement.read) {
      if (!assigned.contains(name)) inputs.emplace(name);
    }
    assigned.insert_range(statement.assigned);
  }
  return inputs;
}

absl::StatusOr<std::map<std::string, Tensor>> RandomInputs(std::string_view expression,
                                                           const TensorSpec& spec, Range range,
                                                           uint64_t seed) {
  ABSL_ASSIGN_OR_RETURN(range, RangeFor(spec.dtype, range));
  std::mt19937_64 random(seed);
  std::map<std::string, Tensor> inputs;
  for (const std::string& name : InputNames(expression)) {
    ABSL_ASSIGN_OR_RETURN(inputs[name], Tensor::OnHost(spec));
    Fill(inputs[name], range, random);
  }
  return inputs;
}

}  // namespace lanewise::cli
