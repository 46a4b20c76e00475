// The operands that an op is tested on.
#pragma once

#include <vector>

#include "tests/accuracy/subject.h"

namespace lanewise::accuracy {

// The row's cases, the cross product of special values, and about `count` seeded random samples:
// over the op's domain, over all bit patterns, from the row's ranges, and around its points.
std::vector<Sample> DrawSamples(const Subject& subject, size_t count);

// `count` seeded samples within an eighth of `centre`, and with its uniform operands. Their errors
// have the same causes, and other roundings.
std::vector<Sample> DrawNeighbours(const Subject& subject, const Sample& centre, size_t count,
                                   uint64_t seed);

}  // namespace lanewise::accuracy
