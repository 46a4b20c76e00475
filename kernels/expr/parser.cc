#include "kernels/expr/parser.h"

#include <algorithm>
#include <utility>

#include "absl/status/status_macros.h"
#include "kernels/expr/lexer.h"
#include "kernels/expr/limits.h"

namespace lanewise::expr {
namespace {

// Python's, loosest first. Powers bind tighter than signs on their left.
enum Precedence : uint8_t { kComparison, kOr, kXor, kAnd, kShift, kSum, kProduct, kSign };

struct Operator {
  std::string_view symbol;
  std::string_view op;
  int precedence;
};

constexpr Operator kOperators[] = {
    {"<", "lt", kComparison},
    {"<=", "le", kComparison},
    {">", "gt", kComparison},
    {">=", "ge", kComparison},
    {"==", "eq", kComparison},
    {"!=", "ne", kComparison},
    {"|", "bitwise_or", kOr},
    {"^", "bitwise_xor", kXor},
    {"&", "bitwise_and", kAnd},
    {"<<", "bitwise_left_shift", kShift},
    {">>", "bitwise_right_shift", kShift},
    {"+", "add", kSum},
    {"-", "sub", kSum},
    {"*", "mul", kProduct},
    {"/", "div", kProduct},
    {"//", "floor_divide", kProduct},
    {"%", "remainder", kProduct},
    {"-", "neg", kSign},
    {"+", "positive", kSign},
    {"~", "bitwise_not", kSign},
};

// What to write instead of syntax from Python and other languages.
constexpr std::pair<std::string_view, std::string_view> kAdvice[] = {
    {"and", "use & on bools, with brackets round comparisons"},
    {"&&", "use & on bools, with brackets round comparisons"},
    {"or", "use | on bools, with brackets round comparisons"},
    {"||", "use | on bools, with brackets round comparisons"},
    {"not", "use ~ on bools"},
    {"!", "use ~ on bools"},
    {"if", "use where(condition, a, b)"},
    {".", "call ops by their bare names, as in exp(x)"},
    {"=", "use == to compare"},
    {"[", "use take(x, index) to index"},
};

class Parser {
 public:
  Parser(const Source& source, std::vector<Token> tokens)
      : source_(source), tokens_(std::move(tokens)) {}

  absl::StatusOr<std::vector<Term>> ParseAll() && {
    SkipSeparators();
    while (StartsAssignment()) {
      ABSL_RETURN_IF_ERROR(ParseAssignment());
      if (!SkipSeparators() && !AtEnd()) return Unexpected("an operator");
    }
    if (AtEnd()) return source_.Error(Peek().span, "the expression has no output");
    ABSL_RETURN_IF_ERROR(ParseItems().status());
    const bool separated = SkipSeparators();
    if (AtEnd()) return std::move(terms_);
    if (!separated) return Unexpected("an operator");
    return source_.Error(Peek().span, "the outputs must come last, separated by commas");
  }

 private:
  using Parsed = absl::StatusOr<int>;

  const Token& Peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  const Token& Advance() { return tokens_[next_++]; }
  bool AtEnd() const { return Peek().kind == Token::Kind::kEnd; }
  Span SpanFrom(uint32_t begin) const { return {begin, tokens_[next_ - 1].span.end}; }

  bool Accept(std::string_view symbol) {
    const bool found = Peek().text == symbol;
    if (found) ++next_;
    return found;
  }

  const Operator* AcceptOperator(int precedence) {
    for (const Operator& candidate : kOperators) {
      if (candidate.precedence == precedence && Accept(candidate.symbol)) return &candidate;
    }
    return nullptr;
  }

  bool SkipSeparators() {
    const size_t before = next_;
    while (Peek().kind == Token::Kind::kSeparator) ++next_;
    return next_ > before;
  }

  absl::Status Unexpected(std::string_view expected) const {
    std::string found = AtEnd() ? "the end" : source_.Quote(Peek().span);
    for (const auto& [text, advice] : kAdvice) {
      if (Peek().text == text) absl::StrAppend(&found, "; ", advice);
    }
    return source_.Error(Peek().span, "expected ", expected, ", found ", found);
  }

  Parsed Add(Term term) {
    if (term.kind == Term::Kind::kCall && ++ops_ > kMaxOps) {
      return OverLimit("the expression", kMaxOps, "ops");
    }
    terms_.push_back(std::move(term));
    return static_cast<int>(terms_.size()) - 1;
  }

  Parsed AddCall(std::string_view op, uint32_t begin, Span head,
                 std::vector<Term::Child> arguments) {
    return Add({.kind = Term::Kind::kCall,
                .span = SpanFrom(begin),
                .head = head,
                .text = op,
                .children = std::move(arguments)});
  }

  bool StartsAssignment() const {
    size_t ahead = 0;
    while (Peek(ahead).kind == Token::Kind::kName && Peek(ahead + 1).text == ",") ahead += 2;
    return Peek(ahead).kind == Token::Kind::kName && Peek(ahead + 1).text == "=";
  }

  absl::Status ParseAssignment() {
    Term term{.kind = Term::Kind::kAssignment, .span = Peek().span};
    do {
      term.targets.push_back(Advance().text);
    } while (Advance().text == ",");
    ABSL_ASSIGN_OR_RETURN(term.children.emplace_back().term, ParseItems());
    return Add(std::move(term)).status();
  }

  // One expression, or a tuple of several.
  Parsed ParseItems() {
    const uint32_t begin = Peek().span.begin;
    ABSL_ASSIGN_OR_RETURN(const int first, ParseComparison());
    if (Peek().text != ",") return first;
    Term tuple{.kind = Term::Kind::kTuple, .children = {{first}}};
    while (Accept(",") && !AtEnd() && Peek().kind != Token::Kind::kSeparator &&
           Peek().text != ")") {
      ABSL_ASSIGN_OR_RETURN(tuple.children.emplace_back().term, ParseComparison());
    }
    tuple.span = SpanFrom(begin);
    return Add(std::move(tuple));
  }

  // a < b < c is (a < b) and (b < c).
  Parsed ParseComparison() {
    const uint32_t begin = Peek().span.begin;
    ABSL_ASSIGN_OR_RETURN(int left, ParseBinary(kOr));
    int result = left;
    while (const Operator* found = AcceptOperator(kComparison)) {
      const Span head = tokens_[next_ - 1].span;
      ABSL_ASSIGN_OR_RETURN(const int right, ParseBinary(kOr));
      ABSL_ASSIGN_OR_RETURN(int test, AddCall(found->op, begin, head, {{left}, {right}}));
      if (result != left) {
        ABSL_ASSIGN_OR_RETURN(test, AddCall("logical_and", begin, head, {{result}, {test}}));
      }
      result = test;
      left = right;
    }
    return result;
  }

  Parsed ParseBinary(int precedence) {
    if (precedence == kSign) return ParseNested();
    const uint32_t begin = Peek().span.begin;
    ABSL_ASSIGN_OR_RETURN(int left, ParseBinary(precedence + 1));
    while (const Operator* found = AcceptOperator(precedence)) {
      const Span head = tokens_[next_ - 1].span;
      ABSL_ASSIGN_OR_RETURN(const int right, ParseBinary(precedence + 1));
      ABSL_ASSIGN_OR_RETURN(left, AddCall(found->op, begin, head, {{left}, {right}}));
    }
    return left;
  }

  // All recursion passes through here.
  Parsed ParseNested() {
    if (depth_++ > kMaxDepth) return OverLimit("the expression", kMaxDepth, "levels of nesting");
    Parsed parsed = ParseSigned();
    --depth_;
    return parsed;
  }

  Parsed ParseSigned() {
    const Span first = Peek().span;
    if (const Operator* sign = AcceptOperator(kSign)) {
      ABSL_ASSIGN_OR_RETURN(const int operand, ParseNested());
      return AddCall(sign->op, first.begin, first, {{operand}});
    }
    ABSL_ASSIGN_OR_RETURN(const int base, ParseAtom());
    const Span head = Peek().span;
    if (!Accept("**")) return base;
    ABSL_ASSIGN_OR_RETURN(const int exponent, ParseNested());
    return AddCall("pow", first.begin, head, {{base}, {exponent}});
  }

  Parsed ParseAtom() {
    const Token& token = Peek();
    if (Accept("(")) {
      ABSL_ASSIGN_OR_RETURN(const int inner, ParseItems());
      if (!Accept(")")) return Unexpected("')'");
      return inner;
    }
    if (Accept("[")) {
      ABSL_ASSIGN_OR_RETURN(std::vector<Term::Child> items, ParseChildren("]"));
      return Add({.kind = Term::Kind::kList,
                  .span = SpanFrom(token.span.begin),
                  .children = std::move(items)});
    }
    if (token.kind == Token::Kind::kNumber) {
      return Add({.kind = Term::Kind::kNumber, .span = Advance().span, .number = token.number});
    }
    if (token.kind == Token::Kind::kString) {
      const std::string_view contents = token.text.substr(1, token.text.size() - 2);
      return Add({.kind = Term::Kind::kString, .span = Advance().span, .text = contents});
    }
    if (token.kind != Token::Kind::kName || token.text == "not") return Unexpected("a value");
    Advance();
    if (!Accept("("))
      return Add({.kind = Term::Kind::kName, .span = token.span, .text = token.text});
    ABSL_ASSIGN_OR_RETURN(std::vector<Term::Child> arguments, ParseChildren(")"));
    return AddCall(token.text, token.span.begin, token.span, std::move(arguments));
  }

  // A call's arguments or a list's items, and the closing bracket.
  absl::StatusOr<std::vector<Term::Child>> ParseChildren(std::string_view close) {
    std::vector<Term::Child> children;
    while (!Accept(close)) {
      Term::Child child;
      if (close == ")" && Peek().kind == Token::Kind::kName && Peek(1).text == "=") {
        child.keyword = Advance().text;
        Advance();
      } else if (!children.empty() && !children.back().keyword.empty()) {
        return Unexpected("a keyword argument, as after any other");
      }
      ABSL_ASSIGN_OR_RETURN(child.term, ParseComparison());
      children.push_back(child);
      if (!Accept(",") && Peek().text != close) {
        return Unexpected(absl::StrCat("',' or '", close, "'"));
      }
    }
    return children;
  }

  const Source& source_;
  const std::vector<Token> tokens_;
  size_t next_ = 0;
  size_t depth_ = 0;
  size_t ops_ = 0;
  std::vector<Term> terms_;
};

}  // namespace

absl::StatusOr<std::vector<Term>> Parse(const Source& source) {
  ABSL_ASSIGN_OR_RETURN(std::vector<Token> tokens, Tokenize(source));
  return Parser(source, std::move(tokens)).ParseAll();
}

}  // namespace lanewise::expr
