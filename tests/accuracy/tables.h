// Reads the public reference tables of Boost.Math, NumPy and CPython.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "tests/accuracy/subject.h"

namespace lanewise::accuracy {

struct Reference {
  Sample sample = {};
  Complex want;
  // How far `want` itself may be off, in units in the last place.
  double slack = 0;
  // For each part, whether its sign is left open.
  std::array<bool, 2> any_sign = {};
};

// The lines of `table` that the subject's dtype can hold. None if the file is missing.
std::vector<Reference> ReadTable(const std::string& folder, const Table& table,
                                 const Subject& subject);

}  // namespace lanewise::accuracy
