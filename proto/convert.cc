#include "proto/convert.h"

#include <cstring>
#include <string_view>

#include "absl/status/status_macros.h"
#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "kernels/tensor/number.h"

namespace lanewise {
namespace {

int64_t TypedValuesIn(const v1::Tensor& message) {
  return int64_t{message.values_size()} + message.int_values_size() + message.uint_values_size();
}

Number TypedValue(const v1::Tensor& message, int index) {
  if (!message.values().empty()) return message.values(index);
  if (!message.int_values().empty()) return message.int_values(index);
  return FromUnsigned(message.uint_values(index));
}

absl::StatusOr<DType> DTypeIn(const v1::Tensor& message) {
  if (!v1::Dtype_IsValid(message.dtype())) {
    return absl::InvalidArgumentError(absl::StrCat("unknown dtype number ", message.dtype()));
  }
  if (message.dtype() != v1::DTYPE_UNSPECIFIED) return static_cast<DType>(message.dtype());
  if (!message.values().empty()) return DType::kFloat64;
  if (!message.int_values().empty()) return DType::kInt64;
  if (!message.uint_values().empty()) return DType::kUint64;
  return absl::InvalidArgumentError("the dtype is missing");
}

absl::Status CheckCount(const v1::Tensor& message, const TensorSpec& spec) {
  const bool typed = IsTyped(message);
  const size_t needed = typed ? TypedValueCount(spec) : spec.bytes();
  const size_t given = typed ? TypedValuesIn(message) : message.data().size();
  if (needed == given) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(NameOf(spec.dtype), " of shape ", ShapeText(spec.shape), " needs ", needed,
                   typed ? " values" : " bytes of data", ", but has ", given));
}

}  // namespace

void SetSpec(const TensorSpec& spec, v1::Tensor* message) {
  message->set_dtype(static_cast<v1::Dtype>(spec.dtype));
  message->mutable_shape()->Assign(spec.shape.begin(), spec.shape.end());
}

absl::StatusOr<TensorSpec> DeclaredSpecOf(const v1::Tensor& message) {
  ABSL_RETURN_IF_ERROR(CheckedElementCount(message.shape()).status());
  ABSL_ASSIGN_OR_RETURN(const DType dtype, DTypeIn(message));
  return TensorSpec{dtype, Shape(message.shape().begin(), message.shape().end())};
}

absl::Cord CordOf(const Tensor& tensor) {
  const std::string_view bytes(reinterpret_cast<const char*>(tensor.buffer.data()),
                               tensor.spec.bytes());
  return absl::MakeCordFromExternal(bytes, [keep_alive = tensor.buffer] {});
}

bool IsTyped(const v1::Tensor& message) { return TypedValuesIn(message) > 0; }

int64_t TypedValueCount(const TensorSpec& spec) {
  return spec.elements() * (CategoryOf(spec.dtype) == Category::kComplex ? 2 : 1);
}

absl::StatusOr<TensorSpec> SpecOf(const v1::Tensor& message) {
  const int fields = int{!message.data().empty()} + int{!message.values().empty()} +
                     int{!message.int_values().empty()} + int{!message.uint_values().empty()};
  if (fields > 1) {
    return absl::InvalidArgumentError(
        "only one of data, values, int_values and uint_values may be set");
  }
  ABSL_ASSIGN_OR_RETURN(TensorSpec spec, DeclaredSpecOf(message));
  if (spec.shape.empty()) {
    const int64_t elements = TypedValuesIn(message) / TypedValueCount(spec);
    if (elements > 1) spec.shape = {elements};
  }
  ABSL_RETURN_IF_ERROR(CheckCount(message, spec));
  return spec;
}

absl::Status CopyElements(const v1::Tensor& message, const TensorSpec& spec, std::byte* out) {
  for (const std::string_view chunk : message.data().Chunks()) {
    std::memcpy(out, chunk.data(), chunk.size());
    out += chunk.size();
  }
  const DType part = RealOf(spec.dtype);
  for (int i = 0; i < TypedValuesIn(message); ++i) {
    const Number value = TypedValue(message, i);
    if (!Holds(part, value)) {
      return absl::InvalidArgumentError(absl::StrCat(
          NameOf(spec.dtype), " cannot hold ", NumberText(value), ", the value at index ", i));
    }
    WriteElement(part, value, out + i * SizeOf(part));
  }
  return absl::OkStatus();
}

absl::StatusOr<Tensor> FromMessage(const v1::Tensor& message) {
  ABSL_ASSIGN_OR_RETURN(TensorSpec spec, SpecOf(message));
  ABSL_ASSIGN_OR_RETURN(Tensor tensor, Tensor::OnHost(std::move(spec)));
  ABSL_RETURN_IF_ERROR(CopyElements(message, tensor.spec, tensor.buffer.data()));
  return tensor;
}

void ToMessage(const Tensor& tensor, v1::Tensor* message) {
  SetSpec(tensor.spec, message);
  message->set_data(CordOf(tensor));
}

void ToTypedMessage(const Tensor& tensor, v1::Tensor* message) {
  SetSpec(tensor.spec, message);
  const DType part = RealOf(tensor.spec.dtype);
  const int64_t count = TypedValueCount(tensor.spec);
  bool beyond_int64 = false;
  for (int64_t i = 0; i < count; ++i) {
    const Number value = ReadElement(part, tensor.buffer.data() + i * SizeOf(part));
    if (const auto* real = std::get_if<double>(&value)) {
      message->add_values(*real);
    } else if (const auto* large = std::get_if<uint64_t>(&value)) {
      message->add_int_values(static_cast<int64_t>(*large));
      beyond_int64 = true;
    } else {
      message->add_int_values(part == DType::kBool ? int64_t{std::get<bool>(value)}
                                                   : std::get<int64_t>(value));
    }
  }
  if (beyond_int64) {
    message->mutable_uint_values()->Assign(message->int_values().begin(),
                                           message->int_values().end());
    message->clear_int_values();
  }
}

}  // namespace lanewise
