// Percentiles of any number of values in fixed memory.
#pragma once

#include <cstdint>
#include <vector>

namespace lanewise::cli {

// Values under 256 are kept exactly, and larger ones to 1 part in 128.
class Histogram {
 public:
  Histogram();

  void Add(uint64_t value);
  void Merge(const Histogram& other);

  uint64_t count() const { return count_; }
  uint64_t max() const { return max_; }
  double Mean() const;
  // A value that `percent` of the values do not exceed: the least one, or up to 0.8% more. Like
  // the mean and the maximum, it is 0 for no values.
  uint64_t Percentile(double percent) const;

 private:
  std::vector<uint64_t> buckets_;
  uint64_t count_ = 0;
  uint64_t max_ = 0;
  double sum_ = 0;
};

}  // namespace lanewise::cli
