// Seeded random programs. Each op, sent alone, agrees with a plain model in long double; and the
// fused program gives the bits of the ops one by one.
#include <cmath>

#include "absl/strings/substitute.h"
#include "boost/math/special_functions/digamma.hpp"
#include "boost/math/special_functions/trigamma.hpp"
#include "tests/kernels/model.h"

namespace lanewise::test {
namespace {

using Real = long double;

struct ModelOp {
  const char* pattern;
  double ulps;
  Real (*value)(Real a, Real b);
};

bool Ordinary(Real a) { return a > 0 && std::isfinite(a); }

// Where a model gives NaN for a number, it has no opinion.
const ModelOp kModelOps[] = {
    {"$0 + $1", 0.5, [](Real a, Real b) { return a + b; }},
    {"$0 - $1", 0.5, [](Real a, Real b) { return a - b; }},
    {"$0 * $1", 0.5, [](Real a, Real b) { return a * b; }},
    {"$0 / $1", 0.5, [](Real a, Real b) { return a / b; }},
    {"add($0, $1, alpha=2)", 0.5, [](Real a, Real b) { return a + 2 * b; }},
    {"maximum($0, $1)", 0.5,
     [](Real a, Real b) { return std::isnan(a + b) ? NAN : std::max(a, b); }},
    {"fmin($0, $1)", 0.5, [](Real a, Real b) { return std::fmin(a, b); }},
    {"-$0", 0, [](Real a, Real) { return -a; }},
    {"exp($0)", 2, [](Real a, Real) { return std::exp(a); }},
    {"log($0)", 2, [](Real a, Real) { return std::log(a); }},
    {"sin($0)", 2, [](Real a, Real) { return std::sin(a); }},
    {"lgamma($0)", 4, [](Real a, Real) { return Ordinary(a) ? std::lgamma(a) : NAN; }},
    {"digamma($0)", 4, [](Real a, Real) { return Ordinary(a) ? boost::math::digamma(a) : NAN; }},
    {"trigamma($0)", 4, [](Real a, Real) { return Ordinary(a) ? boost::math::trigamma(a) : NAN; }},
};

constexpr DType kModelDTypes[] = {DType::kFloat32, DType::kFloat32,  DType::kFloat64,
                                  DType::kFloat16, DType::kBFloat16, DType::kInt8,
                                  DType::kUint8,   DType::kInt32};

// Rounded to a float dtype, or wrapped into an integer one.
Real InDType(Real value, DType dtype) {
  std::array<std::byte, 8> element;
  WriteElement(CategoryOf(dtype) == Category::kInteger ? DType::kInt64 : dtype,
               CategoryOf(dtype) == Category::kInteger ? Number(static_cast<int64_t>(value))
                                                       : static_cast<double>(value),
               element.data());
  return AsComplex(ReadElement(dtype, element.data())).real();
}

void ExpectAsModel(const ModelOp& op, const Tensor& a, const Tensor& b, const Tensor& result) {
  const DType dtype = result.spec.dtype;
  const std::vector<double> as = ValuesOf(Expanded(a, result.spec.shape));
  const std::vector<double> bs = ValuesOf(Expanded(b, result.spec.shape));
  const std::vector<double> actual = ValuesOf(result);
  for (size_t i = 0; i < actual.size(); ++i) {
    const Real expected =
        op.value(InDType(as[i], ComputeTypeOf(dtype)), InDType(bs[i], ComputeTypeOf(dtype)));
    if (std::isnan(expected) || actual[i] == InDType(expected, dtype)) continue;
    ASSERT_EQ(CategoryOf(dtype), Category::kFloat)
        << as[i] << ", " << bs[i] << " gives " << actual[i];
    const double ulps = SizeOf(dtype) == 2 ? 1 : op.ulps + 0.01;
    ASSERT_LE(std::abs(actual[i] - expected), ulps * UlpOf(dtype, expected))
        << as[i] << ", " << bs[i] << " gives " << actual[i];
  }
}

class RandomProgram {
 public:
  explicit RandomProgram(uint64_t seed) : random_(seed) {
    const int64_t sides[] = {1, 3, 17, 70, 150};
    const int64_t side = sides[random_() % std::size(sides)];
    // Square, so that any transposition still broadcasts.
    const Shape shapes[] = {{side, side}, {side, side}, {side}, {side, 1}, {2, 1, side}, {}};
    for (int i = 0; i < 3; ++i) {
      const Tensor tensor = *Tensor::OnHost({PickDType(), shapes[random_() % std::size(shapes)]});
      const bool whole = CategoryOf(tensor.spec.dtype) == Category::kInteger;
      for (int64_t j = 0; j < tensor.spec.elements(); ++j) {
        Put(tensor, j, whole ? random_() % 20 : std::uniform_real_distribution(-2.0, 9.0)(random_));
      }
      values_.push_back({absl::StrCat("v", i), tensor});
    }
    inputs_ = values_;
  }

  void AddStep() {
    const NamedTensor a = values_[values_.size() - 1 - random_() % 3];
    const NamedTensor b = values_[random_() % values_.size()];
    const auto rank = static_cast<int>(a.tensor.spec.shape.size());
    const uint64_t choice = random_() % 10;
    if (choice == 0) {
      Run(absl::StrCat("to(", a.name, ", ", NameOf(PickDType()), ")"));
    } else if (choice == 1 && rank > 0) {
      EXPECT_TRUE(
          SameBits(Run(absl::StrCat("flip(", a.name, ", -1)")), Flipped(a.tensor, rank - 1)));
    } else if (choice == 2 && rank > 1) {
      EXPECT_TRUE(SameBits(Run(absl::StrCat("transpose(", a.name, ", -1, -2)")),
                           Transposed(a.tensor, rank - 1, rank - 2)));
    } else {
      const ModelOp& op = kModelOps[random_() % std::size(kModelOps)];
      const bool literal = choice == 3 || !std::string_view(op.pattern).contains("$1");
      const Tensor result = Run(absl::Substitute(op.pattern, a.name, literal ? "3" : b.name));
      ExpectAsModel(op, a.tensor, literal ? TensorOf(DType::kInt64, {}, {3}) : b.tensor, result);
    }
  }

  void ExpectFusedEqual(Backend& backend) {
    const NamedTensor& other = values_[random_() % values_.size()];
    const auto outputs =
        TryRun(backend, absl::StrCat(text_, values_.back().name, ", ", other.name), inputs_);
    ASSERT_EQ(outputs.status(), absl::OkStatus());
    EXPECT_TRUE(SameBits(outputs->at(0), values_.back().tensor));
    EXPECT_TRUE(SameBits(outputs->at(1), other.tensor)) << other.name;
    EXPECT_TRUE(SameBits(RunResident(backend, text_ + values_.back().name, inputs_),
                         values_.back().tensor));
  }

  const std::string& text() const { return text_; }

 private:
  DType PickDType() { return kModelDTypes[random_() % std::size(kModelDTypes)]; }

  Tensor Run(const std::string& expression) {
    values_.push_back(
        {absl::StrCat("v", values_.size()), RunOne(ReferenceBackend(), expression, values_)});
    absl::StrAppend(&text_, values_.back().name, " = ", expression, "; ");
    return values_.back().tensor;
  }

  Random random_;
  Inputs inputs_;
  Inputs values_;
  std::string text_;
};

LANEWISE_ON_EVERY_BACKEND(RandomPrograms);

TEST_P(RandomPrograms, AgreeWithTheModelAndFuseWithoutChange) {
  for (uint64_t seed = 0; seed < (GetParam() == "cuda" ? 60 : 150); ++seed) {
    RandomProgram program(seed);
    for (uint64_t step = 0; step <= seed % 12; ++step) program.AddStep();
    program.ExpectFusedEqual(backend());
    ASSERT_FALSE(HasFailure()) << "seed " << seed << ": " << program.text();
  }
}

}  // namespace
}  // namespace lanewise::test
