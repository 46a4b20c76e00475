#include "server/inference/contents.h"

#include <string_view>
#include <type_traits>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "proto/convert.h"
#include "server/inference/datatype.h"

namespace lanewise::server {
namespace {

template <class T>
Number AsNumber(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return double{value};
  } else if constexpr (std::is_signed_v<T>) {
    return int64_t{value};
  } else {
    return FromUnsigned(value);
  }
}

template <class T>
absl::StatusOr<absl::Cord> Pack(const google::protobuf::RepeatedField<T>& values,
                                std::string_view field, const TensorSpec& spec) {
  if (values.size() != TypedValueCount(spec)) {
    return absl::InvalidArgumentError(
        absl::StrCat(DatatypeName(spec.dtype), " of shape ", ShapeText(WireShape(spec)), " needs ",
                     TypedValueCount(spec), " values in ", field, ", but has ", values.size()));
  }
  const DType part = RealOf(spec.dtype);
  if (sizeof(T) == SizeOf(part)) {
    return absl::Cord(std::string_view(reinterpret_cast<const char*>(values.data()), spec.bytes()));
  }
  Elements elements(part);
  for (const T value : values) ABSL_RETURN_IF_ERROR(elements.Add(AsNumber(value)));
  return std::move(elements).Bytes();
}

}  // namespace

absl::Status Elements::Add(const Number& number) {
  const size_t offset = bytes_.size();
  if (!Holds(dtype_, number)) {
    return absl::InvalidArgumentError(absl::StrCat(NameOf(dtype_), " cannot hold ",
                                                   NumberText(number), ", the value at index ",
                                                   offset / SizeOf(dtype_)));
  }
  bytes_.resize(offset + SizeOf(dtype_));
  WriteElement(dtype_, number, reinterpret_cast<std::byte*>(&bytes_[offset]));
  return absl::OkStatus();
}

absl::StatusOr<absl::Cord> BytesOf(const inference::InferTensorContents& contents,
                                   const TensorSpec& spec) {
  const DType part = RealOf(spec.dtype);
  if (part == DType::kBool) return Pack(contents.bool_contents(), "bool_contents", spec);
  if (part == DType::kInt64) return Pack(contents.int64_contents(), "int64_contents", spec);
  if (part == DType::kUint64) return Pack(contents.uint64_contents(), "uint64_contents", spec);
  if (part == DType::kFloat32) return Pack(contents.fp32_contents(), "fp32_contents", spec);
  if (part == DType::kFloat64) return Pack(contents.fp64_contents(), "fp64_contents", spec);
  if (CategoryOf(part) == Category::kInteger) {
    return IsSigned(part) ? Pack(contents.int_contents(), "int_contents", spec)
                          : Pack(contents.uint_contents(), "uint_contents", spec);
  }
  if (spec.elements() == 0) return absl::Cord();
  return absl::InvalidArgumentError(
      absl::StrCat(DatatypeName(part), " has no typed field; send it in raw_input_contents"));
}

}  // namespace lanewise::server
