// Joins neighbours in pairs, again and again, with the loop of a reduction's op.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cpu/target.h"
#include "kernels/expr/program.h"

namespace lanewise::cpu {

// For one thread, which may have one at a time.
class Reducer {
 public:
  Reducer(const Target& target, const expr::Store& store, DType dtype);

  // Where the values go: up to kReductionGroup of them.
  std::byte* values() const { return values_; }

  // Reduces each of `rows` rows of `columns` values to one. `group` is a power of two, at least 2
  // and `columns`, and `rows` times that is at most kReductionGroup.
  void Reduce(int64_t rows, int64_t columns, int64_t group, std::byte* out);

 private:
  const expr::Element& identity_;
  const size_t size_;
  const Loop combine_;
  const RunLoops& runs_;
  std::byte* values_;
  std::byte* padded_;
  std::byte* evens_;
  std::byte* odds_;
};

}  // namespace lanewise::cpu
