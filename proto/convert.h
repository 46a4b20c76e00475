// The one conversion between wire messages and tensors.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "kernels/tensor/tensor.h"
#include "lanewise/v1/tensor_service.pb.h"

namespace lanewise {

// Whether the elements are in a typed field rather than in `data`.
bool IsTyped(const v1::Tensor& message);

// Checks the dtype, the shape and the count of elements. Allocates nothing.
absl::StatusOr<TensorSpec> SpecOf(const v1::Tensor& message);

// The dtype and shape as they stand, whatever the elements.
absl::StatusOr<TensorSpec> DeclaredSpecOf(const v1::Tensor& message);

void SetSpec(const TensorSpec& spec, v1::Tensor* message);

// The bytes of a host tensor, which it shares.
absl::Cord CordOf(const Tensor& tensor);

// Copies the elements to `spec.bytes()` bytes of host memory; `spec` is SpecOf(message). Fails for
// a typed value that the dtype cannot hold.
absl::Status CopyElements(const v1::Tensor& message, const TensorSpec& spec, std::byte* out);

// SpecOf and CopyElements, into a new host tensor.
absl::StatusOr<Tensor> FromMessage(const v1::Tensor& message);

// Fills an empty message without copying: `data` shares the tensor's host buffer, which must not
// change while the message or its serialised form lives.
void ToMessage(const Tensor& tensor, v1::Tensor* message);

// Fills an empty message, with the elements in a typed field.
void ToTypedMessage(const Tensor& tensor, v1::Tensor* message);

// The number of entries that a tensor takes in a typed field.
int64_t TypedValueCount(const TensorSpec& spec);

}  // namespace lanewise
