#include "tests/kernels/rows.h"

#include <cmath>

#include "tests/support/row_call.h"

namespace lanewise::test {
namespace {

constexpr double kSpecials[] = {0.0,  -0.0,  1,     -1,       2,         -2,     0.5,  -0.5,
                                3,    127,   -128,  255,      1e-45,     1e-310, 1e-7, 65504,
                                1e38, -1e38, 1e308, HUGE_VAL, -HUGE_VAL, NAN};
constexpr int64_t kSpecialCount = std::size(kSpecials);

// Operand number 0 and 1 meet in every pair of special values, and so do the parts of a complex
// one.
Tensor OperandFor(DType dtype, size_t operand, ops::Interval domain, int64_t length,
                  Random& random) {
  const Tensor tensor = RandomBits(dtype, {length}, random);
  std::uniform_real_distribution<double> ordinary(domain.low, domain.high);
  for (int64_t i = 0; i < length; ++i) {
    const bool special = i < kSpecialCount * kSpecialCount;
    if (!special && i % 2 == 0) continue;
    std::complex<double> value(ordinary(random), ordinary(random));
    if (special) {
      value = {kSpecials[(operand == 1 ? i / kSpecialCount : i) % kSpecialCount],
               kSpecials[(i / kSpecialCount + operand) % kSpecialCount]};
    }
    if (CategoryOf(dtype) >= Category::kFloat) {
      Put(tensor, i, value);
    } else if (Holds(dtype, std::trunc(value.real()))) {
      Put(tensor, i, std::trunc(value.real()));
    }
  }
  return tensor;
}

// Integer faults are all about an operand of 0.
void ReplaceZeros(const Tensor& tensor) {
  for (int64_t i = 0; i < tensor.spec.elements(); ++i) {
    if (AsComplex(At(tensor, i)) == 0.0) Put(tensor, i, int64_t{1});
  }
}

std::string CallOn(const ops::Op& op, DType dtype, int64_t length, Random& random, Inputs& inputs) {
  std::vector<std::string> operands;
  for (size_t i = 0; i < op.arity(); ++i) {
    const ops::Role role = op.operands[i];
    if (role == ops::Role::kNumber || role == ops::Role::kOrder) {
      operands.emplace_back("3");
      continue;
    }
    operands.push_back(absl::StrCat("x", inputs.size()));
    inputs.push_back(
        {operands.back(), OperandFor(role == ops::Role::kCondition ? DType::kBool : dtype, i,
                                     op.domain[i], length, random)});
    if (!op.fault.empty() && CategoryOf(dtype) < Category::kFloat) {
      ReplaceZeros(inputs.back().tensor);
    }
    // A degree has a cap.
    if (ops::FamilyOf(op) == "polynomial" && i == 1) {
      operands.back() = absl::StrCat("clamp_max(", operands.back(), ", 40)");
    }
  }
  return CallOf(op, operands);
}

}  // namespace

std::vector<Case> CasesForAllRows(int64_t length) {
  Random random(7);
  std::vector<Case> cases;
  for (const ops::Op& op : ops::AllOps()) {
    if (!IsCallable(op)) continue;
    Case row{std::string(op.formula)};
    for (const DTypeInfo& info : kDTypes) {
      if (op.dtypes.Contains(info.dtype)) {
        row.expression += CallOn(op, info.dtype, length, random, row.inputs) + ", ";
      }
    }
    cases.push_back(std::move(row));
  }
  for (const DTypeInfo& from : kDTypes) {
    Case casts{absl::StrCat("From_", from.name),
               "",
               {{"x", OperandFor(from.dtype, 0, {-300, 300}, length, random)}}};
    for (const DTypeInfo& to : kDTypes) {
      absl::StrAppend(&casts.expression, "to(x, ", to.name, "), ");
    }
    cases.push_back(std::move(casts));
  }
  return cases;
}

}  // namespace lanewise::test
