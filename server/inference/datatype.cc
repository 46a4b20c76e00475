#include "server/inference/datatype.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace lanewise::server {
namespace {

using DataTypeRow = std::pair<DType, inference::DataType>;

constexpr DataTypeRow kDataTypes[] = {
    {DType::kBool, inference::TYPE_BOOL},     {DType::kUint8, inference::TYPE_UINT8},
    {DType::kUint16, inference::TYPE_UINT16}, {DType::kUint32, inference::TYPE_UINT32},
    {DType::kUint64, inference::TYPE_UINT64}, {DType::kInt8, inference::TYPE_INT8},
    {DType::kInt16, inference::TYPE_INT16},   {DType::kInt32, inference::TYPE_INT32},
    {DType::kInt64, inference::TYPE_INT64},   {DType::kFloat16, inference::TYPE_FP16},
    {DType::kFloat32, inference::TYPE_FP32},  {DType::kFloat64, inference::TYPE_FP64},
    {DType::kBFloat16, inference::TYPE_BF16}};

}  // namespace

inference::DataType DataTypeOf(DType dtype) {
  return std::ranges::find(kDataTypes, RealOf(dtype), &DataTypeRow::first)->second;
}

std::string_view DatatypeName(DType dtype) {
  return absl::StripPrefix(inference::DataType_Name(DataTypeOf(dtype)), "TYPE_");
}

std::optional<DType> DatatypeNamed(std::string_view name) {
  for (const auto& [dtype, number] : kDataTypes) {
    if (DatatypeName(dtype) == name) return dtype;
  }
  return std::nullopt;
}

Shape WireShape(const TensorSpec& spec) {
  Shape shape = spec.shape;
  if (CategoryOf(spec.dtype) == Category::kComplex) shape.push_back(2);
  return shape;
}

absl::StatusOr<Shape> FromWireShape(DType dtype, absl::Span<const int64_t> shape) {
  if (CategoryOf(dtype) != Category::kComplex) return Shape(shape.begin(), shape.end());
  if (!shape.empty() && shape.back() == 2) return Shape(shape.begin(), shape.end() - 1);
  return absl::InvalidArgumentError(
      absl::StrCat(NameOf(dtype), " needs a last dimension of 2 for the real and imaginary parts, ",
                   "but the shape is ", ShapeText(shape)));
}

}  // namespace lanewise::server
