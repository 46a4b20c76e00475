// Evaluations that cover the rows of the op table.
#pragma once

#include <string>
#include <vector>

#include "kernels/ops/op.h"
#include "tests/kernels/fixture.h"

namespace lanewise::test {

struct Case {
  std::string name;
  std::string expression;
  Inputs inputs;
};

// For each row, its call on all the dtypes that it takes; then every conversion. Each of them is a
// single pass, over special values, random bits and the ordinary domain, and raises no fault.
std::vector<Case> CasesForAllRows(int64_t length);

}  // namespace lanewise::test
