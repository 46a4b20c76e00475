#include "client/cli/io/npy.h"

#include <algorithm>
#include <string_view>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"

namespace lanewise::cli {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kVersionBytes = 2;
constexpr size_t kMaxHeaderBytes = 1 << 20;

absl::Status Truncated(std::string_view part, size_t needed, std::streamsize present) {
  return absl::InvalidArgumentError(
      absl::StrCat("is cut short: its ", part, " needs ", needed, " bytes, but has ", present));
}

absl::Status ReadPart(std::istream& in, std::string_view part, void* out, size_t size) {
  if (in.read(static_cast<char*>(out), static_cast<std::streamsize>(size))) return absl::OkStatus();
  return Truncated(part, size, in.gcount());
}

absl::Status CheckMagic(std::istream& in) {
  std::string start(kMagic.size(), '\0');
  in.read(start.data(), std::ssize(start));
  if (start == kMagic) return absl::OkStatus();
  if (in.gcount() == 0) return absl::InvalidArgumentError("is empty");
  return absl::InvalidArgumentError(
      start.starts_with("PK")
          ? "is a zip archive such as .npz; unzip it, or save one array with numpy.save"
          : "is not a .npy file; write one with numpy.save");
}

absl::StatusOr<NpyHeader> ReadHeader(std::istream& in) {
  ABSL_RETURN_IF_ERROR(CheckMagic(in));
  uint8_t version[kVersionBytes];
  ABSL_RETURN_IF_ERROR(ReadPart(in, "version", version, sizeof(version)));
  if (version[0] < 1 || version[0] > 3) {
    return absl::InvalidArgumentError(
        absl::StrCat("has the unknown format version ", version[0], ".", version[1]));
  }
  uint32_t size = 0;
  ABSL_RETURN_IF_ERROR(ReadPart(in, "header length", &size, version[0] == 1 ? 2 : 4));
  if (size > kMaxHeaderBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("has a header of ", size, " bytes, over the limit of ", kMaxHeaderBytes));
  }
  std::string text(size, '\0');
  ABSL_RETURN_IF_ERROR(ReadPart(in, "header", text.data(), size));
  return ParseNpyHeader(text);
}

// Spares the allocation where the stream can tell that the data is not there.
absl::Status CheckDataSize(std::istream& in, size_t needed) {
  const std::streampos start = in.tellg();
  if (start < 0) return absl::OkStatus();
  const std::streamoff present = in.seekg(0, std::ios::end).tellg() - start;
  in.seekg(start);
  return static_cast<size_t>(present) < needed ? Truncated("data", needed, present)
                                               : absl::OkStatus();
}

void SwapBytes(const Tensor& tensor) {
  const size_t size = SizeOf(RealOf(tensor.spec.dtype));
  std::byte* const end = tensor.buffer.data() + tensor.spec.bytes();
  for (std::byte* part = tensor.buffer.data(); part != end; part += size) {
    std::reverse(part, part + size);
  }
}

// Appends a block of column-major elements in row-major order. `step` is the distance in bytes
// between the neighbours along the block's first dimension.
std::byte* Gather(const std::byte* in, absl::Span<const int64_t> shape, size_t step, size_t size,
                  std::byte* out) {
  if (shape.empty()) return std::copy_n(in, size, out);
  for (int64_t i = 0; i < shape[0]; ++i) {
    out = Gather(in + i * step, shape.subspan(1), step * shape[0], size, out);
  }
  return out;
}

absl::StatusOr<Tensor> ToRowMajor(const Tensor& columns) {
  ABSL_ASSIGN_OR_RETURN(Tensor rows, Tensor::OnHost(columns.spec));
  const size_t size = SizeOf(rows.spec.dtype);
  if (rows.spec.elements() > 0) {
    Gather(columns.buffer.data(), rows.spec.shape, size, size, rows.buffer.data());
  }
  return rows;
}

}  // namespace

absl::StatusOr<NpyHeader> ReadNpyHeader(std::istream& in) {
  ABSL_ASSIGN_OR_RETURN(NpyHeader header, ReadHeader(in));
  ABSL_RETURN_IF_ERROR(CheckDataSize(in, header.spec.bytes()));
  return header;
}

absl::StatusOr<Tensor> ReadNpyData(std::istream& in, const NpyHeader& header) {
  ABSL_ASSIGN_OR_RETURN(Tensor tensor, Tensor::OnHost(header.spec));
  ABSL_RETURN_IF_ERROR(ReadPart(in, "data", tensor.buffer.data(), header.spec.bytes()));
  if (header.big_endian) SwapBytes(tensor);
  if (header.fortran_order) return ToRowMajor(tensor);
  return tensor;
}

absl::StatusOr<std::string> NpyPreamble(const TensorSpec& spec) {
  ABSL_ASSIGN_OR_RETURN(std::string header, NpyHeaderText(spec));
  // The header ends in a new line, and the data starts at a multiple of 64 bytes.
  constexpr size_t kFixedBytes = kMagic.size() + kVersionBytes + sizeof(uint16_t);
  header.append(63 - (kFixedBytes + header.size()) % 64, ' ').push_back('\n');
  const std::string version_and_length = {1, 0, static_cast<char>(header.size() & 0xFF),
                                          static_cast<char>(header.size() >> 8)};
  return absl::StrCat(kMagic, version_and_length, header);
}

}  // namespace lanewise::cli
