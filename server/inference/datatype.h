// Dtypes and shapes as the protocol has them. It has no complex numbers, so a complex tensor
// crosses as a real one with a last dimension of 2.
#pragma once

#include <optional>
#include <string_view>

#include "inference/grpc_service.pb.h"
#include "kernels/tensor/shape.h"

namespace lanewise::server {

inference::DataType DataTypeOf(DType dtype);

// Such as "FP32".
std::string_view DatatypeName(DType dtype);

// The real dtype that has this DatatypeName.
std::optional<DType> DatatypeNamed(std::string_view name);

Shape WireShape(const TensorSpec& spec);

// The reverse of WireShape. `shape` has passed CheckedElementCount.
absl::StatusOr<Shape> FromWireShape(DType dtype, absl::Span<const int64_t> shape);

// Fills any of the protocol's messages that have a name, a datatype and a shape.
template <class Message>
void DescribeTensor(std::string_view name, const TensorSpec& spec, Message& message) {
  message.set_name(name);
  message.set_datatype(DatatypeName(spec.dtype));
  for (const int64_t size : WireShape(spec)) message.add_shape(size);
}

}  // namespace lanewise::server
