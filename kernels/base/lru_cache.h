// A map from strings that forgets the least recently used entries beyond a total weight.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/linked_hash_map.h"

namespace lanewise {

struct CacheCounts {
  size_t entries = 0;
  uint64_t hits = 0;
  uint64_t misses = 0;
};

// Not thread-safe.
template <class Value>
class LruCache {
 public:
  explicit LruCache(size_t capacity) : capacity_(capacity) {}

  // Null if there is none. The pointer lasts until the next Insert.
  const Value* Find(std::string_view key) {
    const auto found = entries_.find(key);
    ++(found == entries_.end() ? misses_ : hits_);
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.end(), entries_, found);
    return &found->second.value;
  }

  // Keeps the entry that `key` has already, if any.
  void Insert(std::string key, Value value, size_t weight) {
    if (!entries_.try_emplace(std::move(key), Entry{std::move(value), weight}).second) return;
    weight_ += weight;
    while (weight_ > capacity_) {
      weight_ -= entries_.front().second.weight;
      entries_.pop_front();
    }
  }

  CacheCounts counts() const { return {entries_.size(), hits_, misses_}; }

 private:
  struct Entry {
    Value value;
    size_t weight;
  };

  const size_t capacity_;
  size_t weight_ = 0;
  uint64_t hits_ = 0;
  uint64_t misses_ = 0;
  absl::linked_hash_map<std::string, Entry> entries_;  // The oldest first.
};

}  // namespace lanewise
