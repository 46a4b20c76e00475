#include "client/calls/measure.h"

#include <algorithm>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "kernels/tensor/text.h"

namespace lanewise::client {
namespace {

absl::Status CheckReadable(const Tensor& tensor) {
  ABSL_RETURN_IF_ERROR(CheckedElementCount(tensor.spec.shape).status());
  if (tensor.buffer.location().kind == Location::Kind::kDevice) {
    return absl::InvalidArgumentError("its buffer is on a GPU");
  }
  if (tensor.buffer.size() >= tensor.spec.bytes()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(NameOf(tensor.spec.dtype), " of shape ", ShapeText(tensor.spec.shape), " needs ",
                   tensor.spec.bytes(), " bytes, but its buffer has ", tensor.buffer.size()));
}

size_t BroadcastBytes(const Request& request) {
  Shape shape;
  size_t widest = 0;
  for (const auto& [name, tensor] : request.inputs) {
    if (!Broadcast(tensor.spec.shape, shape)) return 0;
    widest = std::max<size_t>(widest, SizeOf(tensor.spec.dtype));
  }
  return CheckedElementCount(shape).value_or(0) * widest;
}

}  // namespace

absl::Status CheckInput(std::string_view name, const Tensor& tensor) {
  const absl::Status status = CheckReadable(tensor);
  return status.ok() ? status : InContext("input " + Quoted(name), status);
}

absl::Status CheckInputs(const Request& request) {
  for (const auto& [name, tensor] : request.inputs) ABSL_RETURN_IF_ERROR(CheckInput(name, tensor));
  return absl::OkStatus();
}

size_t EstimatedBytes(const Request& request) {
  constexpr size_t kFraming = 32;  // Tags, lengths, and a number or a usual shape.
  size_t bytes = kFraming + request.expression.size();
  for (const auto& [name, tensor] : request.inputs) {
    bytes += kFraming + name.size() + tensor.spec.bytes();
  }
  for (const auto& [name, value] : request.scalars) bytes += kFraming + name.size();
  for (const auto& [name, value] : request.int_scalars) bytes += kFraming + name.size();
  return request.inputs.size() > 1 ? std::max(bytes, BroadcastBytes(request)) : bytes;
}

}  // namespace lanewise::client
