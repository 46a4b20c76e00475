#include "client/cli/io/input.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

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
         std::ranges::all_of(text, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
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
    if (!arguments.empty() && !word.contains('=') && !word.ends_with(".npy") &&
        !arguments.back().value.ends_with(".npy")) {
      absl::StrAppend(&arguments.back().value, " ", word);
    } else {
      ABSL_ASSIGN_OR_RETURN(arguments.emplace_back(), ParseArgument(word));
    }
  }
  return arguments;
}

// `first` is the index of the tensor's first element in its file.
absl::StatusOr<Tensor> Converted(const Tensor& from, DType dtype, int64_t first = 0) {
  if (from.spec.dtype == dtype) return from;
  ABSL_ASSIGN_OR_RETURN(Tensor to, Tensor::OnHost({dtype, from.spec.shape}));
  for (int64_t i = 0, count = from.spec.elements(); i < count; ++i) {
    const Number value =
        ReadElement(from.spec.dtype, from.buffer.data() + i * SizeOf(from.spec.dtype));
    if (!Holds(dtype, value)) {
      return absl::InvalidArgumentError(absl::StrCat(NameOf(dtype), " cannot hold ",
                                                     NumberText(value),
                                                     ", the file's value at index ", first + i));
    }
    WriteElement(dtype, value, to.buffer.data() + i * SizeOf(dtype));
  }
  return to;
}

// `file` stands at the start of its data.
client::Source FileSource(const Argument& argument, std::shared_ptr<std::ifstream> file,
                          const NpyHeader& header) {
  const DType dtype = argument.dtype.value_or(header.spec.dtype);
  const std::streamoff start = file->tellg();
  const auto read = [=, file = std::move(file)](size_t offset,
                                                size_t size) -> absl::StatusOr<absl::Cord> {
    const int64_t first = offset / SizeOf(dtype);
    NpyHeader part = header;
    part.spec.shape = {static_cast<int64_t>(size / SizeOf(dtype))};
    file->seekg(start + first * static_cast<int64_t>(SizeOf(part.spec.dtype)));
    absl::StatusOr<Tensor> chunk = ReadNpyData(*file, part);
    chunk =
        chunk.ok() ? Converted(*chunk, dtype, first) : InContext(argument.value, chunk.status());
    ABSL_RETURN_IF_ERROR(InContext("input " + argument.name, chunk.status()));
    return client::SourceOf(*chunk).read(0, size);
  };
  return {{dtype, header.spec.shape}, read};
}

absl::Status AddFile(const Argument& argument, Inputs& inputs) {
  const std::string& path = argument.value;
  auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
  file->peek();  // A folder opens, and fails only when it is read.
  if (file->fail()) return absl::ErrnoToStatus(errno, absl::StrCat("cannot read ", path));
  const absl::StatusOr<NpyHeader> header = ReadNpyHeader(*file);
  ABSL_RETURN_IF_ERROR(InContext(path, header.status()));
  if (header->spec.bytes() > kLargeFileBytes && !header->fortran_order && file->tellg() >= 0) {
    inputs.on_disk[argument.name] = FileSource(argument, std::move(file), *header);
    return absl::OkStatus();
  }
  const absl::StatusOr<Tensor> tensor = ReadNpyData(*file, *header);
  ABSL_RETURN_IF_ERROR(InContext(path, tensor.status()));
  ABSL_ASSIGN_OR_RETURN(inputs.in_memory[argument.name],
                        Converted(*tensor, argument.dtype.value_or(tensor->spec.dtype)));
  return absl::OkStatus();
}

// Numbers come first, so that a file named "1" changes nothing.
absl::Status AddInput(const Argument& argument, Inputs& inputs) {
  absl::StatusOr<Tensor> typed = ParseTypedTensor(argument.value, argument.dtype);
  if (!typed.ok()) return NamesAFile(argument.value) ? AddFile(argument, inputs) : typed.status();
  inputs.in_memory[argument.name] = *std::move(typed);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<DType> ParseDType(std::string_view name) {
  if (const std::optional<DType> dtype = DTypeNamed(absl::AsciiStrToLower(name))) return *dtype;
  const auto append_name = [](std::string* out, const DTypeInfo& info) { out->append(info.name); };
  return absl::InvalidArgumentError(absl::StrCat("unknown dtype ", Quoted(name), "; choose from ",
                                                 absl::StrJoin(kDTypes, ", ", append_name)));
}

absl::StatusOr<Inputs> ReadInputs(absl::Span<const std::string> words) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<Argument> arguments, ParseArguments(words));
  Inputs inputs;
  for (const Argument& argument : arguments) {
    if (inputs.in_memory.contains(argument.name) || inputs.on_disk.contains(argument.name)) {
      return absl::InvalidArgumentError(absl::StrCat("input ", argument.name, " is given twice"));
    }
    ABSL_RETURN_IF_ERROR(InContext("input " + argument.name, AddInput(argument, inputs)));
  }
  return inputs;
}

}  // namespace lanewise::cli
