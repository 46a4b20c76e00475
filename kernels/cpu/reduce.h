// Joins neighbours in pairs, again and again, with the loops of a reduction's op.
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

  // Room for kReductionGroup values.
  std::byte* scratch() const { return scratch_; }

  // Reduces each of `rows` rows of `columns` values to one. `group` is a power of two, at least 2
  // and `columns`, and `rows` times that is at most kReductionGroup.
  void Reduce(const std::byte* values, int64_t rows, int64_t columns, int64_t group,
              std::byte* out);

 private:
  // Copies the rows into `level_`, each filled up to `group` with the identity.
  void Pad(const std::byte* values, int64_t rows, int64_t columns, int64_t group);
  // Into `level_`.
  void JoinPairs(const std::byte* values, int64_t pairs);

  const expr::Element& identity_;
  const size_t size_;
  const Loop of_neighbours_;  // Null for complex numbers, which take `combine_`.
  const Loop combine_;
  const CopyRun copy_;
  std::byte* scratch_;
  std::byte* level_;
};

}  // namespace lanewise::cpu
