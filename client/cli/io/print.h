// Tensors and sizes as text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>

#include "kernels/tensor/tensor.h"

namespace lanewise::cli {

// The shortest text that reads back as the same element of `dtype`, in Python's style.
std::string ElementText(DType dtype, const std::byte* element);

// Prints nested lists, a row to a line, and a final new line. With `abbreviate`, a tensor of more
// than 1,000 elements shows only the ends of each dimension.
void PrintTensor(const Tensor& tensor, bool abbreviate, std::ostream& out);

// Such as "1.5 GiB".
std::string BytesText(uint64_t bytes);

}  // namespace lanewise::cli
