#include "tests/accuracy/samples.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace lanewise::accuracy {
namespace {

// The most telling first, since a cross product of many operands takes only the first few.
std::vector<uint64_t> SpecialValues(DType dtype) {
  std::vector<uint64_t> values;
  if (IsInexact(dtype)) {
    const Format format(dtype);
    const double max = Decode(Encode(kInf, dtype) - 1, dtype);
    const double least = std::ldexp(1, format.min_exponent);
    const double integral = std::ldexp(1, format.digits - 1);
    for (const double x : {0.0, kInf, 1.0, kNan, max, least, 0.5, 2.0, 3.0, least * integral, 1.5,
                           2.5, integral + 1, integral - 0.5, 2 * integral, std::sqrt(max)}) {
      values.insert(values.end(), {Encode(x, dtype), Encode(-x, dtype)});
    }
  } else if (dtype == DType::kBool) {
    values = {0, 1};
  } else {
    const int width = 8 * SizeOf(dtype);
    const Wide half = Wide{1} << (width - 1);
    for (const Wide x :
         std::initializer_list<Wide>{0, 1, -1, half, half - 1, 2, -2, 3, -3, half + 1, width - 1,
                                     width, width + 1, -width, 10}) {
      values.push_back(EncodeInteger(x, dtype));
    }
  }
  return values;
}

// One real number among the operands.
struct Slot {
  size_t operand;
  size_t part;
  DType dtype;
  bool is_order;
  std::vector<uint64_t> specials;
};

std::vector<Slot> SlotsOf(const Subject& subject) {
  std::vector<Slot> slots;
  for (size_t k = 0; k < subject.op.arity(); ++k) {
    const DType dtype = subject.OperandType(k);
    if (subject.op.operands[k] == ops::kOrder) {
      const auto [low, high] = subject.op.orders;
      Slot& slot = slots.emplace_back(Slot{k, 0, dtype, true});
      for (const double order : {low, high, low + 1, low + 2, low + 3, high - 1}) {
        slot.specials.push_back(Encode(std::clamp(order, low, high), dtype));
      }
      continue;
    }
    for (size_t part = 0; part < PartsOf(dtype); ++part) {
      slots.push_back({k, part, dtype, false, SpecialValues(dtype)});
    }
  }
  return slots;
}

// Every combination of as many special values as keep the count within `limit`.
std::vector<Sample> CrossProduct(const std::vector<Slot>& slots, size_t limit) {
  const auto each = static_cast<size_t>(std::pow(limit, 1.0 / slots.size()));
  std::vector<Sample> samples(1);
  for (const Slot& slot : slots) {
    std::vector<Sample> longer;
    for (Sample sample : samples) {
      for (size_t i = 0; i < std::min(each, slot.specials.size()); ++i) {
        sample[slot.operand][slot.part] = slot.specials[i];
        longer.push_back(sample);
      }
    }
    samples = std::move(longer);
  }
  return samples;
}

enum class Source {
  kDomain,
  kBits,
  kModerate,
  kRanges,
  kPoints,
  kSpecial,
  kRelated,
  kMixed,
  kCases
};

class Sampler {
 public:
  explicit Sampler(const Subject& subject, uint64_t seed = std::mt19937_64::default_seed)
      : subject_(subject), slots_(SlotsOf(subject)), random_(seed) {}

  // Uniform operands change only now and then, so that calls fill their lanes.
  Sample Draw(Source source) {
    if (source == Source::kCases) return DrawCase(Pick(subject_.row.cases), 0.75);
    const bool keeps_uniforms = drawn_++ % 16 != 0;
    double previous = 1;
    for (const Slot& slot : slots_) {
      uint64_t& bits = last_[slot.operand][slot.part];
      if (!keeps_uniforms || !subject_.IsUniform(slot.operand)) {
        bits = slot.is_order ? DrawOrder(slot) : DrawPart(source, slot, previous);
      }
      previous = Decode(bits, slot.dtype);
    }
    return last_;
  }

  Sample DrawCase(const std::vector<double>& values, double chance_to_move) {
    Sample sample = {};
    for (size_t i = 0; i < slots_.size(); ++i) {
      const Slot& slot = slots_[i];
      const bool moves = !slot.is_order && Chance(chance_to_move);
      sample[slot.operand][slot.part] =
          moves ? Near(values.at(i), slot.dtype) : Encode(values.at(i), slot.dtype);
    }
    return sample;
  }

  Sample DrawNeighbour(Sample centre) {
    const double reach = std::exp2(Uniform(-12, -3));
    for (const Slot& slot : slots_) {
      if (subject_.IsUniform(slot.operand) || !IsInexact(slot.dtype)) continue;
      uint64_t& bits = centre[slot.operand][slot.part];
      bits = Encode(Decode(bits, slot.dtype) * (1 + Uniform(-reach, reach)), slot.dtype);
    }
    return centre;
  }

 private:
  double Uniform(double low, double high) {
    return std::lerp(low, high, std::ldexp(random_() >> 11, -53));
  }
  bool Chance(double probability) { return Uniform(0, 1) < probability; }
  double Sign() { return Chance(0.5) ? 1 : -1; }
  template <class T>
  const T& Pick(const std::vector<T>& values) {
    return values[random_() % values.size()];
  }

  // Half are among the lowest few, which are the most used.
  uint64_t DrawOrder(const Slot& slot) {
    const auto [low, high] = subject_.op.orders;
    const double top = Chance(0.5) ? high : std::min(high, std::max(low, 0.0) + 12);
    return Encode(std::min(top, std::floor(Uniform(low, top + 1))), slot.dtype);
  }

  double Within(ops::Interval range) {
    const bool excludes_zero = range.low > 0 || range.high < 0;
    if (!excludes_zero || Chance(0.5)) return Uniform(range.low, range.high);
    const double exponent =
        Uniform(std::log2(std::abs(range.low)), std::log2(std::abs(range.high)));
    return std::copysign(std::exp2(exponent), range.low);
  }

  // At any distance from `point`, down to its neighbours.
  uint64_t Near(double point, DType dtype) {
    if (!IsInexact(dtype)) return Encode(point + Uniform(-3, 3), dtype);
    const double distance = Sign() * std::exp2(Uniform(-Format(dtype).digits - 1, -1));
    return Encode(point + distance * (point == 0 ? 1 : point), dtype);
  }

  uint64_t DrawPart(Source source, const Slot& slot, double previous) {
    const DType dtype = slot.dtype;
    const Row& row = subject_.row;
    if (dtype == DType::kBool) return random_() % 2;
    if (source == Source::kMixed) {
      source = static_cast<Source>(random_() % static_cast<int>(source));
    }
    if (source == Source::kBits) return EncodeInteger(random_(), dtype);
    if (source == Source::kSpecial) return Pick(slot.specials);
    if (source == Source::kModerate) {
      const double exponent = IsInexact(dtype) ? Uniform(-30, 30) : Uniform(0, 8 * SizeOf(dtype));
      return Encode(Sign() * std::exp2(exponent), dtype);
    }
    if (source == Source::kRelated && &slot != slots_.data()) return Near(Sign() * previous, dtype);
    if (source == Source::kPoints && !row.points.empty()) return Near(Pick(row.points), dtype);
    if (source == Source::kRanges && !row.ranges.empty()) {
      return Encode(Within(Pick(row.ranges)), dtype);
    }
    return Encode(Within(subject_.op.domain[slot.operand]), dtype);
  }

  const Subject& subject_;
  std::vector<Slot> slots_;
  std::mt19937_64 random_;
  Sample last_ = {};
  size_t drawn_ = 0;
};

}  // namespace

std::vector<Sample> DrawSamples(const Subject& subject, size_t count) {
  using enum Source;
  const Row& row = subject.row;
  const std::vector<Slot> slots = SlotsOf(subject);
  std::vector<Sample> samples = CrossProduct(slots, std::max<size_t>(count, 1100));
  Sampler sampler(subject);
  for (const std::vector<double>& values : row.cases) {
    samples.push_back(sampler.DrawCase(values, 0));
  }
  for (const double point : row.points) {
    Sample sample = sampler.Draw(kDomain);
    for (const Slot& slot : slots) {
      if (!slot.is_order) sample[slot.operand][slot.part] = Encode(point, slot.dtype);
    }
    samples.push_back(sample);
  }
  std::vector<Source> sources = {kDomain, kBits, kModerate, kMixed};
  if (slots.size() > 1) sources.insert(sources.end(), {kRelated, kMixed, kSpecial});
  if (!row.ranges.empty()) sources.insert(sources.end(), 2, kRanges);
  if (!row.points.empty()) sources.insert(sources.end(), 2, kPoints);
  if (!row.cases.empty()) sources.push_back(kCases);
  for (const Source source : sources) {
    for (size_t i = 0; i < count / sources.size(); ++i) samples.push_back(sampler.Draw(source));
  }
  return samples;
}

std::vector<Sample> DrawNeighbours(const Subject& subject, const Sample& centre, size_t count,
                                   uint64_t seed) {
  Sampler sampler(subject, seed);
  std::vector<Sample> samples(count);
  std::ranges::generate(samples, [&] { return sampler.DrawNeighbour(centre); });
  return samples;
}

}  // namespace lanewise::accuracy
