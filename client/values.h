// Between tensors and the C++ types of their elements.
#pragma once

#include <bit>
#include <complex>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "kernels/tensor/tensor.h"

namespace lanewise::client {

template <class T>
constexpr DType DTypeFor() {
  using enum DType;
  if constexpr (std::is_same_v<T, bool>) {
    return kBool;
  } else if constexpr (std::is_integral_v<T>) {
    constexpr DType kSigned[] = {kInt8, kInt16, kInt32, kInt64};
    constexpr DType kUnsigned[] = {kUint8, kUint16, kUint32, kUint64};
    return (std::is_signed_v<T> ? kSigned : kUnsigned)[std::countr_zero(sizeof(T))];
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return sizeof(T) == 4 ? kFloat32 : kFloat64;
  } else {
    static_assert(std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>,
                  "no dtype has this type of element");
    return sizeof(T) == 8 ? kComplex64 : kComplex128;
  }
}

// A tensor that owns `values`, which are in row-major order.
template <class T>
Tensor TensorOf(std::vector<T> values, Shape shape) {
  static_assert(!std::is_same_v<T, bool>, "std::vector<bool> holds bits; use Tensor::OnHost");
  const auto owner = std::make_shared<std::vector<T>>(std::move(values));
  std::shared_ptr<std::byte> memory(owner, reinterpret_cast<std::byte*>(owner->data()));
  return {{DTypeFor<T>(), std::move(shape)}, {std::move(memory), owner->size() * sizeof(T), {}}};
}

// A 1-D tensor.
template <class T>
Tensor TensorOf(std::vector<T> values) {
  const Shape shape = {std::ssize(values)};
  return TensorOf(std::move(values), shape);
}

// The elements of a host tensor. Empty if they are not of type T.
template <class T>
absl::Span<T> ValuesOf(const Tensor& tensor) {
  if (tensor.spec.dtype != DTypeFor<T>()) return {};
  return {reinterpret_cast<T*>(tensor.buffer.data()), static_cast<size_t>(tensor.spec.elements())};
}

}  // namespace lanewise::client
