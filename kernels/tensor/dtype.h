// The 16 element types, and sets of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace lanewise {

// The numbers are those of the wire contract.
enum class DType : uint8_t {
  kBool = 1,
  kUint8,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kFloat16,
  kBFloat16,
  kFloat32,
  kFloat64,
  kComplex32,
  kComplex64,
  kComplex128,
  kUint16,
  kUint32,
  kUint64,
};

// In the order of promotion: a higher category wins.
enum class Category : uint8_t { kBool, kInteger, kFloat, kComplex };

struct DTypeInfo {
  DType dtype;
  std::string_view name;
  size_t size;
  Category category;
  bool is_signed;
};

inline constexpr size_t kDTypeCount = 16;
inline constexpr std::array<DTypeInfo, kDTypeCount> kDTypes = {{
    {DType::kBool, "bool", 1, Category::kBool, false},
    {DType::kUint8, "uint8", 1, Category::kInteger, false},
    {DType::kInt8, "int8", 1, Category::kInteger, true},
    {DType::kInt16, "int16", 2, Category::kInteger, true},
    {DType::kInt32, "int32", 4, Category::kInteger, true},
    {DType::kInt64, "int64", 8, Category::kInteger, true},
    {DType::kFloat16, "float16", 2, Category::kFloat, true},
    {DType::kBFloat16, "bfloat16", 2, Category::kFloat, true},
    {DType::kFloat32, "float32", 4, Category::kFloat, true},
    {DType::kFloat64, "float64", 8, Category::kFloat, true},
    {DType::kComplex32, "complex32", 4, Category::kComplex, true},
    {DType::kComplex64, "complex64", 8, Category::kComplex, true},
    {DType::kComplex128, "complex128", 16, Category::kComplex, true},
    {DType::kUint16, "uint16", 2, Category::kInteger, false},
    {DType::kUint32, "uint32", 4, Category::kInteger, false},
    {DType::kUint64, "uint64", 8, Category::kInteger, false},
}};

// The position of `dtype` in kDTypes and in other tables by dtype.
constexpr size_t IndexOf(DType dtype) { return static_cast<size_t>(dtype) - 1; }

constexpr std::string_view NameOf(DType dtype) { return kDTypes[IndexOf(dtype)].name; }
constexpr size_t SizeOf(DType dtype) { return kDTypes[IndexOf(dtype)].size; }
constexpr Category CategoryOf(DType dtype) { return kDTypes[IndexOf(dtype)].category; }
constexpr bool IsSigned(DType dtype) { return kDTypes[IndexOf(dtype)].is_signed; }

constexpr std::optional<DType> DTypeNamed(std::string_view name) {
  for (const DTypeInfo& info : kDTypes) {
    if (info.name == name) return info.dtype;
  }
  return std::nullopt;
}

// The dtype of a complex number's parts; other dtypes are their own.
constexpr DType RealOf(DType dtype) {
  if (dtype == DType::kComplex32) return DType::kFloat16;
  if (dtype == DType::kComplex64) return DType::kFloat32;
  return dtype == DType::kComplex128 ? DType::kFloat64 : dtype;
}

// The smallest complex dtype that holds a float or complex `dtype`.
constexpr DType ComplexOf(DType dtype) {
  if (RealOf(dtype) == DType::kFloat16) return DType::kComplex32;
  return RealOf(dtype) == DType::kFloat64 ? DType::kComplex128 : DType::kComplex64;
}

// The dtype that arithmetic on `dtype` runs in: the half types compute in single precision.
constexpr DType ComputeTypeOf(DType dtype) {
  if (dtype == DType::kFloat16 || dtype == DType::kBFloat16) return DType::kFloat32;
  return dtype == DType::kComplex32 ? DType::kComplex64 : dtype;
}

class DTypeSet {
 public:
  constexpr DTypeSet() = default;
  constexpr DTypeSet(std::initializer_list<DType> dtypes) {
    for (const DType dtype : dtypes) bits_ |= 1U << IndexOf(dtype);
  }

  constexpr bool Contains(DType dtype) const { return ((bits_ >> IndexOf(dtype)) & 1U) != 0; }

  friend constexpr DTypeSet operator|(DTypeSet a, DTypeSet b) {
    a.bits_ |= b.bits_;
    return a;
  }

 private:
  uint32_t bits_ = 0;
};

inline constexpr DTypeSet kBools = {DType::kBool};
inline constexpr DTypeSet kIntegers = {DType::kUint8,  DType::kUint16, DType::kUint32,
                                       DType::kUint64, DType::kInt8,   DType::kInt16,
                                       DType::kInt32,  DType::kInt64};
inline constexpr DTypeSet kFloats = {DType::kFloat16, DType::kBFloat16, DType::kFloat32,
                                     DType::kFloat64};
inline constexpr DTypeSet kComplexes = {DType::kComplex32, DType::kComplex64, DType::kComplex128};
inline constexpr DTypeSet kReals = kBools | kIntegers | kFloats;
inline constexpr DTypeSet kAllDTypes = kReals | kComplexes;

}  // namespace lanewise
