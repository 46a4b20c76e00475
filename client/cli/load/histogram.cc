#include "client/cli/load/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <limits>

namespace lanewise::cli {
namespace {

// A bucket is a value's leading kBits bits and the number of bits dropped after them.
constexpr int kBits = 8;
constexpr size_t kBucketsPerOctave = 1 << (kBits - 1);

size_t BucketOf(uint64_t value) {
  const int dropped = std::max<int>(std::bit_width(value), kBits) - kBits;
  return dropped * kBucketsPerOctave + (value >> dropped);
}

uint64_t LargestIn(size_t bucket) {
  const size_t dropped = std::max<size_t>(bucket / kBucketsPerOctave, 1) - 1;
  return ((uint64_t{bucket - dropped * kBucketsPerOctave} + 1) << dropped) - 1;
}

}  // namespace

Histogram::Histogram() : buckets_(BucketOf(std::numeric_limits<uint64_t>::max()) + 1) {}

void Histogram::Add(uint64_t value) {
  ++buckets_[BucketOf(value)];
  ++count_;
  max_ = std::max(max_, value);
  sum_ += static_cast<double>(value);
}

void Histogram::Merge(const Histogram& other) {
  for (size_t i = 0; i < buckets_.size(); ++i) buckets_[i] += other.buckets_[i];
  count_ += other.count_;
  max_ = std::max(max_, other.max_);
  sum_ += other.sum_;
}

double Histogram::Mean() const { return count_ == 0 ? 0 : sum_ / static_cast<double>(count_); }

uint64_t Histogram::Percentile(double percent) const {
  const auto rank = static_cast<uint64_t>(std::ceil(percent * static_cast<double>(count_) / 100));
  uint64_t seen = 0;
  for (size_t i = 0; i < buckets_.size(); ++i) {
    seen += buckets_[i];
    if (seen > 0 && seen >= rank) return std::min(LargestIn(i), max_);
  }
  return max_;
}

}  // namespace lanewise::cli
