// Makes tensors, expressions and requests that are mostly valid, and often extreme.
#pragma once

#include <string>

#include "grpcpp/support/byte_buffer.h"
#include "kernels/tensor/shape.h"
#include "lanewise/v1/tensor_service.pb.h"
#include "tests/fuzz/choices.h"

namespace lanewise::fuzz {

// With few elements.
Shape AnyShape(Choices& choices);

// With random bytes.
v1::Tensor NoisyTensor(Choices& choices, const TensorSpec& spec);

// A small one, in any of the wire's forms.
v1::Tensor AnyTensor(Choices& choices);

// One of more than a stream's chunk. All of them broadcast with each other.
v1::Tensor LargeTensor(Choices& choices);

// Over the inputs x and y, and the scalars s and n.
std::string AnyExpression(Choices& choices);

// With those inputs and scalars. Its expression is more often a plain one.
v1::EvaluateRequest AnyRequest(Choices& choices, bool large = false);

// The same bytes in every run, whatever the order of its maps.
std::string Serialized(const google::protobuf::Message& message);

// Cut anywhere, as gRPC receives them.
grpc::ByteBuffer InSlices(Choices& choices, std::string_view bytes);

}  // namespace lanewise::fuzz
