// A row of the op table. The rows themselves are in table/*.def, a file for each family.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "kernels/tensor/dtype.h"

namespace lanewise::ops {

// What an operand may be, and how it reaches the formula. All but kCondition arrive in the type
// that the op computes in.
enum class Role : uint8_t {
  kNone,
  kTensor,      // Takes part in promotion.
  kCompared,    // Like kTensor, but an integer out of the common dtype's range keeps its value.
  kLowerBound,  // Like kTensor, but an integer literal below the dtype's range is no bound.
  kUpperBound,  // Like kTensor, but an integer literal above the dtype's range is no bound.
  kPerChannel,  // Like kTensor, but a 1-D tensor lies along dimension 1 of the first operand.
  kTruth,       // Any dtype, converted to bool.
  kCondition,   // A bool, which stays one.
  kNumber,      // A literal of no higher category than the common dtype, such as `alpha`.
  kOrder,       // An integer literal in Op::orders.
};

// The result's dtype, given the operands' common dtype.
enum class Result : uint8_t { kCommon, kBool, kReal, kComplex, kInt32, kInt64 };

// Ops that the compiler builds itself, since they are not a formula of elements.
enum class Builtin : uint8_t {
  kNone,
  kTo,
  kBitcast,
  kArange,
  kFlip,
  kTranspose,
  kPermute,
  kTake,
  kInterleave,
  kDeinterleave,
  kSum,
  kMean,
  kAmax,
  kAmin,
  kAny,
  kAll,
  kComposite,  // A call of other ops, in kernels/expr/composites.cc.
};

struct Interval {
  double low = -10;
  double high = 10;
};

inline constexpr size_t kMaxOperands = 5;

struct Op {
  // The function in kernels/math, which also names the row. LANEWISE_OP's first argument.
  std::string_view formula;
  // The ways to call it, in Python's syntax: "add(input, other, *, alpha)". Parameters stand for
  // the operands in order. One whose default is a string or None is no operand: it selects this
  // row for calls that pass just that. Several rows may share a name; a call takes the first whose
  // parameters and dtypes fit.
  std::array<std::string_view, 3> forms;
  // Other names for the first form's, separated by spaces.
  std::string_view aliases;
  std::string_view summary;
  std::array<Role, kMaxOperands> operands = {Role::kTensor};
  // The common dtypes that it takes.
  DTypeSet dtypes = kFloats;
  // Whether integers and bool become floats first.
  bool to_float = false;
  Result result = Result::kCommon;
  // Whether the next row gives a second result of the same call, as for `m, n = frexp(x)`.
  bool has_second_result = false;
  // Whether it only moves, flips or reads bits. Then it sees the half types as they are stored,
  // and NaNs pass through it unchanged.
  bool moves_bits = false;
  // The types in which a formula of two operands can also be called with just the last, if that is
  // the same for many elements. It then does the work that depends on that alone, and gives a
  // function of the first operand, with the same results.
  DTypeSet binds_last;
  // The message for a request in which the formula, which gives a math::Checked, finds a fault.
  // With operands that are a kNumber, only those decide it. If it takes integers, only they fault.
  std::string_view fault;
  Interval orders = {0, 0};
  // About the vector instructions for one float32 element, for splitting and placing work.
  int cost = 1;
  // Whether its steps mostly wait for each other, so that a CPU gains from more lanes at a time.
  bool is_serial = false;
  // The bound on the error in float32 and float64, in units in the last place; 0 if it is exact.
  double ulp = 0;
  double ulp_float64 = ulp;
  // What the bound is measured on, where that is not the true value.
  std::string_view ulp_note;
  // Each operand's ordinary range, from which benchmarks draw.
  std::array<Interval, kMaxOperands> domain = {};
  Builtin builtin = Builtin::kNone;

  constexpr size_t arity() const {
    size_t count = 0;
    while (count < kMaxOperands && operands[count] != Role::kNone) ++count;
    return count;
  }

  // Whether the operand is one number for all elements.
  constexpr bool IsSingle(size_t index) const {
    return operands[index] == Role::kNumber || operands[index] == Role::kOrder;
  }

  // Whether operands may promote to `common`, before any become floats.
  constexpr bool Takes(DType common) const {
    const bool becomes_float = to_float && CategoryOf(common) < Category::kFloat;
    return dtypes.Contains(becomes_float ? DType::kFloat32 : common);
  }

  // The dtype that the formula runs in, for operands of the `common` dtype.
  constexpr DType ComputeType(DType common) const {
    return moves_bits ? common : ComputeTypeOf(common);
  }

  // Whether the work around the formula takes about as long as the formula.
  constexpr bool IsShort() const { return cost <= 32; }

  // Whether, when it computes in float32, its operands and result may be one half type, which it
  // converts on the way. That pays for short formulas.
  constexpr bool ConvertsHalves() const {
    return dtypes.Contains(DType::kFloat32) && !moves_bits && IsShort() &&
           (result == Result::kCommon || result == Result::kBool);
  }

  constexpr DType OperandType(size_t index, DType compute) const {
    return operands[index] == Role::kCondition ? DType::kBool : compute;
  }

  constexpr DType ResultType(DType common) const {
    if (result == Result::kBool) return DType::kBool;
    if (result == Result::kInt32) return DType::kInt32;
    if (result == Result::kInt64) return DType::kInt64;
    if (result == Result::kComplex) return ComplexOf(common);
    return result == Result::kReal ? RealOf(common) : common;
  }
};

// Short names for the rows.
using enum Role;
inline constexpr std::array<Role, kMaxOperands> kTwoTensors = {kTensor, kTensor};

}  // namespace lanewise::ops
