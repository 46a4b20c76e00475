// From numbers to the bytes of a tensor.
#pragma once

#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "inference/grpc_service.pb.h"
#include "kernels/tensor/number.h"
#include "kernels/tensor/shape.h"

namespace lanewise::server {

// Collects the elements of a real dtype.
class Elements {
 public:
  explicit Elements(DType dtype) : dtype_(dtype) {}

  // Fails for a number that the dtype cannot hold.
  absl::Status Add(const Number& number);

  absl::Cord Bytes() && { return absl::Cord(std::move(bytes_)); }

 private:
  DType dtype_;
  std::string bytes_;
};

// The bytes of a tensor that was sent typed.
absl::StatusOr<absl::Cord> BytesOf(const inference::InferTensorContents& contents,
                                   const TensorSpec& spec);

}  // namespace lanewise::server
