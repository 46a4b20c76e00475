#pragma once

#include <sstream>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/io/print.h"

namespace lanewise::cli {

// A tensor as "DTYPE SHAPE VALUES", or the message of its error.
inline std::string Printed(const absl::StatusOr<Tensor>& tensor, bool abbreviate = false) {
  if (!tensor.ok()) return std::string(tensor.status().message());
  std::ostringstream out;
  out << NameOf(tensor->spec.dtype) << ' ' << ShapeText(tensor->spec.shape) << ' ';
  PrintTensor(*tensor, abbreviate, out);
  std::string text = out.str();
  text.pop_back();
  return text;
}

}  // namespace lanewise::cli
