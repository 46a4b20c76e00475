#include "client/cli/io/input.h"

#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/io/npy.h"
#include "client/cli/io/typed_input.h"
#include "kernels/tensor/number.h"
#include "kernels/tensor/text.h"

namespace lanewise::cli {
namespace {

struct Argument {
  std::string name;
  std::optional<DType> dtype;
  std::string value;
};

bool IsName(std::string_view text) {
  return !text.empty() && !absl::ascii_isdigit(text.front()) &&
         absl::c_all_of(text, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

bool NamesAFile(const std::string& value) {
  return absl::EndsWithIgnoreCase(value, ".npy") || absl::EndsWithIgnoreCase(value, ".npz") ||
         value.starts_with('/') || value.starts_with("./") || access(value.c_str(), F_OK) == 0;
}

absl::StatusOr<Argument> ParseArgument(std::string_view word) {
  const size_t equals = word.find('=');
  const std::string_view left = word.substr(0, equals);
  const size_t colon = left.find(':');
  Argument argument = {.name = std::string(absl::StripAsciiWhitespace(left.substr(0, colon)))};
  if (equals == std::string_view::npos || !IsName(argument.name)) {
    return absl::InvalidArgumentError(
        absl::StrCat("expected an input such as x=1,2,3 or x=a.npy, not ", Quoted(word),
                     "; an expression with spaces needs quotes"));
  }
  if (colon != std::string_view::npos) {
    ABSL_ASSIGN_OR_RETURN(argument.dtype,
                          ParseDType(absl::StripAsciiWhitespace(left.substr(colon + 1))));
  }
  argument.value = word.substr(equals + 1);
  return argument;
}

absl::StatusOr<std::vector<Argument>> ParseArguments(absl::Span<const std::string> words) {
  std::vector<Argument> arguments;
  for (const std::string& word : words) {
    if (!arguments.empty() && !absl::StrContains(word, '=') && !word.ends_with(".npy") &&
        !arguments.back().value.ends_with(".npy")) {
      absl::StrAppend(&arguments.back().value, " ", word);
    } else {
      ABSL_ASSIGN_OR_RETURN(arguments.emplace_back(), ParseArgument(word));
    }
  }
  return arguments;
}

absl::StatusOr<Tensor> Converted(const Tensor& from, DType dtype) {
  if (from.spec.dtype == dtype) return from;
  ABSL_ASSIGN_OR_RETURN(Tensor to, Tensor::OnHost({dtype, from.spec.shape}));
  for (int64_t i = 0, count = from.spec.elements(); i < count; ++i) {
    const Number value =
        ReadElement(from.spec.dtype, from.buffer.data() + i * SizeOf(from.spec.dtype));
    if (!Holds(dtype, value)) {
      return absl::InvalidArgumentError(absl::StrCat(
          NameOf(dtype), " cannot hold ", NumberText(value), ", the file's value at index ", i));
    }
    WriteElement(dtype, value, to.buffer.data() + i * SizeOf(dtype));
  }
  return to;
}

absl::StatusOr<Tensor> ReadFile(const std::string& path, std::optional<DType> dtype) {
  std::ifstream file(path, std::ios::binary);
  file.peek();  // A folder opens, and fails only when it is read.
  if (file.fail()) return absl::ErrnoToStatus(errno, absl::StrCat("cannot read ", path));
  const absl::StatusOr<Tensor> tensor = ReadNpy(file);
  ABSL_RETURN_IF_ERROR(InContext(path, tensor.status()));
  return Converted(*tensor, dtype.value_or(tensor->spec.dtype));
}

// Numbers come first, so that a file named "1" changes nothing.
absl::StatusOr<Tensor> ReadValue(const Argument& argument) {
  absl::StatusOr<Tensor> typed = ParseTypedTensor(argument.value, argument.dtype);
  if (typed.ok() || !NamesAFile(argument.value)) return typed;
  return ReadFile(argument.value, argument.dtype);
}

}  // namespace

absl::StatusOr<DType> ParseDType(std::string_view name) {
  if (const std::optional<DType> dtype = DTypeNamed(absl::AsciiStrToLower(name))) return *dtype;
  const auto append_name = [](std::string* out, const DTypeInfo& info) { out->append(info.name); };
  return absl::InvalidArgumentError(absl::StrCat("unknown dtype ", Quoted(name), "; choose from ",
                                                 absl::StrJoin(kDTypes, ", ", append_name)));
}

absl::StatusOr<std::map<std::string, Tensor>> ReadInputs(absl::Span<const std::string> words) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<Argument> arguments, ParseArguments(words));
  std::map<std::string, Tensor> inputs;
  for (const Argument& argument : arguments) {
    absl::StatusOr<Tensor> tensor = ReadValue(argument);
    ABSL_RETURN_IF_ERROR(InContext("input " + argument.name, tensor.status()));
    if (!inputs.emplace(argument.name, *std::move(tensor)).second) {
      return absl::InvalidArgumentError(absl::StrCat("input ", argument.name, " is given twice"));
    }
  }
  return inputs;
}

}  // namespace lanewise::cli
