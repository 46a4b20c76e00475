// Random inputs for any expression.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "kernels/tensor/tensor.h"

namespace lanewise::cli {

// The names that `expression` reads before it assigns them, other than constants and dtypes. It
// only scans the text: the server judges the syntax.
std::set<std::string> InputNames(std::string_view expression);

// Where random values lie, both ends included. Each part of a complex value lies there.
struct Range {
  double low = 0.1;
  double high = 10;
};

// A tensor of `spec` for each input of `expression`. Bool ignores `range`.
absl::StatusOr<std::map<std::string, Tensor>> RandomInputs(std::string_view expression,
                                                           const TensorSpec& spec, Range range,
                                                           uint64_t seed);

}  // namespace lanewise::cli
