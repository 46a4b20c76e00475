// Reads a fuzzer's bytes as a series of decisions, so that any bytes make a plausible input.
#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <map>
#include <string>
#include <string_view>

namespace lanewise::fuzz {

// How often runs have come to each place of note.
using Tally = std::map<std::string, int, std::less<>>;

// Once the bytes run out, each decision takes its first option, and nothing is rare.
class Choices {
 public:
  Choices(std::string_view bytes, Tally& tally) : bytes_(bytes), tally_(tally) {}

  bool IsSpent() const { return bytes_.empty(); }

  size_t Below(size_t count);
  bool OneIn(size_t count) { return Below(count) == count - 1; }

  template <class Range>
  const auto& Among(const Range& options) {
    return *std::next(std::begin(options), Below(std::size(options)));
  }
  template <class Value>
  Value Among(std::initializer_list<Value> options) {
    return options.begin()[Below(options.size())];
  }

  // Up to `most` of the fuzzer's own bytes.
  std::string Raw(size_t most);

  // Cuts, overwrites or repeats parts of `text`, or replaces all of it.
  void Damage(std::string& text);

  void Reach(std::string_view place) { ++tally_[std::string(place)]; }

 private:
  std::string_view bytes_;
  Tally& tally_;
};

}  // namespace lanewise::fuzz
