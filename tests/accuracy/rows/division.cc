#include "tests/accuracy/row.h"

namespace lanewise::accuracy {
namespace {

Wide FlooredQuotient(Wide a, Wide b) { return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0); }

Real FlooredRemainder(const Real& a, const Real& b) {
  const Real rest = Fmod(a, b);
  if (rest == 0) return CopySign(0, b);
  return SignBit(rest) == SignBit(b) ? rest : rest + b;
}

template <class Function>
auto UnlessByZero(Function function) {
  return [=](Wide a, Wide b) { return b == 0 ? kFault : std::optional<Wide>(function(a, b)); };
}

// Quotients beside an integer, and where floats no longer hold every integer.
const std::vector<std::vector<double>> kCases = {
    {-4.4, 0.1}, {1, 0.1}, {6, 3}, {0x1.8p25, 1.3}, {-0x1p28, 3}, {0x1.8p54, 1.3}, {-0x1p57, 3}};

const Rows kRows = {
    {.formula = "FlooredQuotient",
     .real = [](const Real& a, const Real& b) { return Floor(a / b); },
     .integer = UnlessByZero(FlooredQuotient),
     .cases = kCases},
    {.formula = "TruncatedQuotient",
     .real = [](const Real& a, const Real& b) { return Trunc(a / b); },
     .integer = UnlessByZero(std::divides()),
     .cases = kCases},
    {.formula = "FlooredRemainder",
     .real = FlooredRemainder,
     .integer = UnlessByZero([](Wide a, Wide b) { return a - b * FlooredQuotient(a, b); }),
     .cases = kCases},
    {.formula = "TruncatedRemainder",
     .real = Fmod,
     .integer = UnlessByZero(std::modulus()),
     .cases = kCases},
};

}  // namespace
}  // namespace lanewise::accuracy
