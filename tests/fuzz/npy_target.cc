// An intact .npy file gives its elements, in any order and endianness. A damaged one is refused
// with a clear message, or read alike from a file and from a pipe.
#include <algorithm>
#include <sstream>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/io/npy.h"
#include "proto/convert.h"
#include "tests/fuzz/generate.h"
#include "tests/fuzz/refusal.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/targets.h"

namespace lanewise::fuzz {
namespace {

// A stream that cannot seek.
struct PipeBuffer : std::streambuf {
  explicit PipeBuffer(std::string& bytes) {
    setg(bytes.data(), bytes.data(), bytes.data() + bytes.size());
  }
};

std::string NpyData(const Tensor& tensor, const cli::NpyHeader& header) {
  const size_t size = SizeOf(tensor.spec.dtype);
  const Strides strides = RowMajorStrides(tensor.spec.shape);
  std::string data;
  for (int64_t i = 0; i < tensor.spec.elements(); ++i) {
    int64_t by_columns = 0;
    int64_t rest = i;
    for (size_t axis = 0; axis < strides.size(); rest /= tensor.spec.shape[axis++]) {
      by_columns += rest % tensor.spec.shape[axis] * strides[axis];
    }
    data += BytesIn(tensor).substr((header.fortran_order ? by_columns : i) * size, size);
  }
  const size_t part = SizeOf(RealOf(tensor.spec.dtype));
  for (size_t at = 0; header.big_endian && at < data.size(); at += part) {
    std::reverse(data.data() + at, data.data() + at + part);
  }
  return data;
}

std::string NpyDictionary(const cli::NpyHeader& header) {
  const DType dtype = header.spec.dtype;
  const std::array kinds = {"b", IsSigned(dtype) ? "i" : "u", "f", "c"};
  return absl::StrCat("{'descr': '", header.big_endian ? ">" : "<",
                      kinds[static_cast<size_t>(CategoryOf(dtype))], SizeOf(dtype),
                      "', 'fortran_order': ", header.fortran_order ? "True" : "False",
                      ", 'shape': (", absl::StrJoin(header.spec.shape, ", "), "), }\n");
}

std::string NpyFile(int version, std::string_view dictionary, std::string_view data) {
  std::string file = std::string("\x93NUMPY") + static_cast<char>(version) + '\0';
  for (int i = 0; i < (version == 1 ? 2 : 4); ++i) {
    file += static_cast<char>(dictionary.size() >> (8 * i));
  }
  return absl::StrCat(file, dictionary, data);
}

absl::StatusOr<Tensor> ReadNpy(std::streambuf&& bytes) {
  std::istream in(&bytes);
  ABSL_ASSIGN_OR_RETURN(const cli::NpyHeader header, cli::ReadNpyHeader(in));
  if (header.spec.bytes() > 16 << 20) return absl::InvalidArgumentError("it is too large to fuzz");
  return cli::ReadNpyData(in, header);
}

void CheckSame(const Tensor& a, const Tensor& b) {
  ABSL_CHECK(a.spec == b.spec && BytesIn(a) == BytesIn(b)) << ShapeText(a.spec.shape);
}

}  // namespace

void FuzzNpy(Choices& choices) {
  const Tensor tensor = FromMessage(AnyTensor(choices)).value();
  if (!cli::NpyPreamble(tensor.spec).ok()) return;
  const cli::NpyHeader header{tensor.spec, choices.OneIn(2), choices.OneIn(2)};
  enum Part : uint8_t { kNothing, kDictionary, kFile };
  const Part damaged = choices.Among({kNothing, kDictionary, kDictionary, kFile});
  std::string dictionary = NpyDictionary(header);
  if (damaged == kDictionary) choices.Damage(dictionary);
  std::string file = NpyFile(choices.Among({1, 2, 3}), dictionary, NpyData(tensor, header));
  if (damaged == kFile) choices.Damage(file);

  const absl::StatusOr<Tensor> read = ReadNpy(std::stringbuf(file));
  const absl::StatusOr<Tensor> piped = ReadNpy(PipeBuffer(file));
  CheckStatus(choices, read.status());
  ABSL_CHECK_EQ(read.status().code(), piped.status().code());
  ABSL_CHECK(read.ok() || (damaged != kNothing && BlamesInput(read.status()))) << read.status();
  if (!read.ok()) return;
  choices.Reach(damaged == kNothing ? "intact" : "damaged but read");
  CheckSame(*read, *piped);
  if (damaged == kNothing) CheckSame(*read, tensor);
  const std::string written = absl::StrCat(cli::NpyPreamble(read->spec).value(), BytesIn(*read));
  CheckSame(ReadNpy(std::stringbuf(written)).value(), *read);
}

}  // namespace lanewise::fuzz
