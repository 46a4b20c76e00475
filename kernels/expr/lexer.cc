#include "kernels/expr/lexer.h"

#include <algorithm>
#include <charconv>
#include <string>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"

namespace lanewise::expr {
namespace {

// Longer ones first.
constexpr std::string_view kSymbols[] = {"**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
                                         "+",  "-",  "*",  "/",  "%",  "&",  "|",  "^",  "~",  "<",
                                         ">",  "=",  "(",  ")",  "[",  "]",  ",",  ".",  "!"};
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool IsNameCharacter(char c) { return absl::ascii_isalnum(c) || c == '_'; }

int BaseOf(std::string_view number) {
  if (number.starts_with("0x")) return 16;
  if (number.starts_with("0o")) return 8;
  return number.starts_with("0b") ? 2 : 10;
}

// The length of the number that starts `text`, with any letters stuck to it.
size_t NumberLength(std::string_view text) {
  const bool decimal = BaseOf(absl::AsciiStrToLower(text.substr(0, 2))) == 10;
  size_t length = 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool in_exponent = decimal && absl::ascii_tolower(text[length - 1]) == 'e';
    if (!IsNameCharacter(c) && c != '.' && !(in_exponent && (c == '+' || c == '-'))) break;
  }
  return length;
}

absl::StatusOr<Number> ReadNumber(const Source& source, Span span) {
  std::string text = absl::AsciiStrToLower(source.Text(span));
  std::erase(text, '_');
  const int base = BaseOf(text);
  if (base == 10 && text.find_first_of(".ej") != std::string::npos) {
    const bool imaginary = text.ends_with('j');
    if (imaginary) text.pop_back();
    double value = 0;
    if (absl::SimpleAtod(text, &value)) return imaginary ? Number(std::complex(0.0, value)) : value;
  } else {
    uint64_t value = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] =
        std::from_chars(text.data() + (base == 10 ? 0 : 2), end, value, base);
    if (error == std::errc::result_out_of_range) {
      return source.Error(span, source.Quote(span), " is too large for an integer; write a float");
    }
    const bool looks_octal = base == 10 && text[0] == '0' && value != 0;
    if (error == std::errc() && stop == end && !looks_octal) return FromUnsigned(value);
  }
  return source.Error(span, source.Quote(span), " is not a number");
}

class Lexer {
 public:
  explicit Lexer(const Source& source) : source_(source), rest_(source.text()) {
    if (rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
  }

  absl::StatusOr<Token> Next() {
    SkipBlanks();
    if (rest_.empty()) return Take(Token::Kind::kEnd, 0);
    const char first = rest_[0];
    if (first == ';' || first == '\n') return Take(Token::Kind::kSeparator, 1);
    if (first == '"' || first == '\'') return TakeString();
    if (absl::ascii_isdigit(first) ||
        (first == '.' && rest_.size() > 1 && absl::ascii_isdigit(rest_[1]))) {
      Token token = Take(Token::Kind::kNumber, NumberLength(rest_));
      ABSL_ASSIGN_OR_RETURN(token.number, ReadNumber(source_, token.span));
      return token;
    }
    if (IsNameCharacter(first)) return Take(Token::Kind::kName, RunOf(IsNameCharacter));
    return TakeSymbol();
  }

 private:
  size_t RunOf(bool (*belongs)(char)) const {
    return std::ranges::find_if_not(rest_, belongs) - rest_.begin();
  }

  void SkipBlanks() {
    while (!rest_.empty()) {
      if (rest_[0] == '#') {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      } else if (rest_.starts_with("\\\n") || rest_.starts_with("\\\r\n")) {
        rest_.remove_prefix(rest_.find('\n') + 1);
      } else if (absl::ascii_isspace(rest_[0]) && (rest_[0] != '\n' || open_brackets_ > 0)) {
        rest_.remove_prefix(1);
      } else {
        return;
      }
    }
  }

  Token Take(Token::Kind kind, size_t length) {
    const auto begin = static_cast<uint32_t>(source_.text().size() - rest_.size());
    const Token token{
        kind, {begin, static_cast<uint32_t>(begin + length)}, rest_.substr(0, length)};
    rest_.remove_prefix(length);
    return token;
  }

  absl::StatusOr<Token> TakeString() {
    const size_t close = rest_.find(rest_[0], 1);
    if (close == std::string_view::npos) {
      return source_.Error(Take(Token::Kind::kString, 1).span, "the string is never closed");
    }
    return Take(Token::Kind::kString, close + 1);
  }

  absl::StatusOr<Token> TakeSymbol() {
    for (const std::string_view symbol : kSymbols) {
      if (!rest_.starts_with(symbol)) continue;
      if (symbol == "(" || symbol == "[") ++open_brackets_;
      if (symbol == ")" || symbol == "]") --open_brackets_;
      return Take(Token::Kind::kSymbol, symbol.size());
    }
    const size_t foreign = RunOf([](char c) { return !absl::ascii_isascii(c); });
    const Span span = Take(Token::Kind::kSymbol, std::max<size_t>(foreign, 1)).span;
    return source_.Error(span, "unexpected character ", source_.Quote(span),
                         foreign > 0 ? "; expressions are ASCII, so retype it" : "");
  }

  const Source& source_;
  std::string_view rest_;
  int open_brackets_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<Token>> Tokenize(const Source& source) {
  Lexer lexer(source);
  std::vector<Token> tokens;
  do {
    ABSL_ASSIGN_OR_RETURN(tokens.emplace_back(), lexer.Next());
  } while (tokens.back().kind != Token::Kind::kEnd);
  return tokens;
}

bool IsName(std::string_view text) {
  return !text.empty() && !absl::ascii_isdigit(text[0]) &&
         std::ranges::all_of(text, IsNameCharacter);
}

}  // namespace lanewise::expr
