#include "client/cli/io/print.h"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "kernels/tensor/number.h"

namespace lanewise::cli {
namespace {

template <class... Arguments>
std::string ToChars(Arguments... arguments) {
  std::array<char, 32> text;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), arguments...).ptr};
}

double Parsed(const std::string& text) { return std::strtod(text.c_str(), nullptr); }

double ShortestForHalf(DType dtype, double value, const std::byte* element) {
  // At a power of two, the numbers that round to a value lie mostly beyond it.
  const double beyond = value * (1 + (dtype == DType::kFloat16 ? 0x1p-13 : 0x1p-10));
  constexpr int kMostDigits = 5;
  for (int digits = 1; digits <= kMostDigits; ++digits) {
    for (const double centre : {value, beyond}) {
      const double decimal = Parsed(ToChars(centre, std::chars_format::scientific, digits - 1));
      std::array<std::byte, 2> rounded;
      WriteElement(dtype, decimal, rounded.data());
      if (std::memcmp(rounded.data(), element, rounded.size()) == 0) return decimal;
    }
  }
  return value;
}

std::string FloatText(DType dtype, const std::byte* element) {
  double value = std::get<double>(ReadElement(dtype, element));
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value < 0 ? "-inf" : "inf";
  // A narrower float becomes the double that has its shortest decimal.
  if (dtype == DType::kFloat32) {
    value = Parsed(ToChars(static_cast<float>(value), std::chars_format::scientific));
  } else if (dtype != DType::kFloat64) {
    value = ShortestForHalf(dtype, value, element);
  }
  if (value != 0 && (std::abs(value) < 1e-4 || std::abs(value) >= 1e16)) {
    return ToChars(value, std::chars_format::scientific);
  }
  return ToChars(value, std::chars_format::fixed) + (value == std::trunc(value) ? ".0" : "");
}

class Printer {
 public:
  Printer(const Tensor& tensor, bool abbreviate, std::ostream& out)
      : spec_(tensor.spec),
        strides_(RowMajorStrides(tensor.spec.shape)),
        abbreviate_(abbreviate && tensor.spec.elements() > kMostElements),
        out_(out) {}

  void PrintBlock(const std::byte* block, size_t dimension) {
    if (dimension == spec_.shape.size()) {
      out_ << ElementText(spec_.dtype, block);
      return;
    }
    const int64_t size = spec_.shape[dimension];
    const std::string separator = Separator(dimension);
    out_ << '[';
    for (int64_t i = 0; i < size; ++i) {
      if (i > 0) out_ << separator;
      if (abbreviate_ && i == kEdge && size > 2 * kEdge) {
        out_ << "..." << separator;
        i = size - kEdge;
      }
      PrintBlock(block + i * strides_[dimension] * SizeOf(spec_.dtype), dimension + 1);
    }
    out_ << ']';
  }

 private:
  static constexpr int64_t kMostElements = 1000;
  static constexpr int64_t kEdge = 3;

  std::string Separator(size_t dimension) const {
    const size_t inner = spec_.shape.size() - dimension - 1;
    return "," + std::string(inner, '\n') + std::string(inner == 0 ? 1 : dimension + 1, ' ');
  }

  const TensorSpec& spec_;
  const Strides strides_;
  const bool abbreviate_;
  std::ostream& out_;
};

}  // namespace

std::string ElementText(DType dtype, const std::byte* element) {
  if (CategoryOf(dtype) < Category::kFloat) return NumberText(ReadElement(dtype, element));
  const DType part = RealOf(dtype);
  if (part == dtype) return FloatText(dtype, element);
  const std::string imaginary = FloatText(part, element + SizeOf(part));
  return absl::StrCat(FloatText(part, element), imaginary.starts_with('-') ? "" : "+", imaginary,
                      "j");
}

void PrintTensor(const Tensor& tensor, bool abbreviate, std::ostream& out) {
  if (tensor.spec.elements() == 0) {
    out << "[]";
  } else {
    Printer(tensor, abbreviate, out).PrintBlock(tensor.buffer.data(), 0);
  }
  out << '\n';
}

std::string BytesText(uint64_t bytes) {
  auto amount = static_cast<double>(bytes);
  for (const std::string_view unit : {"B", "KiB", "MiB", "GiB"}) {
    if (amount < 1024) return absl::StrFormat("%.4g %s", amount, unit);
    amount /= 1024;
  }
  return absl::StrFormat("%.4g TiB", amount);
}

}  // namespace lanewise::cli
