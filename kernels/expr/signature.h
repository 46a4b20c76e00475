// What an expression is compiled against: its inputs, without their shapes or elements.
#pragma once

#include <cstddef>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "kernels/tensor/number.h"

namespace lanewise::expr {

struct Signature {
  struct Input {
    std::string_view name;
    DType dtype = DType::kFloat64;
    size_t rank = 0;
  };
  // Acts as a literal.
  struct Scalar {
    std::string_view name;
    Number value;
  };

  absl::InlinedVector<Input, 4> inputs;
  absl::InlinedVector<Scalar, 2> scalars;
};

}  // namespace lanewise::expr
