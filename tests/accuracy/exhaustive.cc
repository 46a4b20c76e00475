#include "tests/accuracy/exhaustive.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <functional>
#include <mutex>
#include <thread>

namespace lanewise::accuracy {
namespace {

constexpr uint64_t kPatterns = uint64_t{1} << 32;
constexpr size_t kBlockSize = 8192;
constexpr size_t kMostSuspects = 32;

// A run of inputs, with both loops' results.
class Block {
 public:
  void Evaluate(const ops::Op& op, uint64_t first, uint64_t stride) {
    for (size_t i = 0; i < kBlockSize; ++i) {
      x_[i] = std::bit_cast<float>(static_cast<uint32_t>(first + i * stride));
      wide_x_[i] = x_[i];
    }
    Run(op, DType::kFloat32, x_.data(), y_.data());
    Run(op, DType::kFloat64, wide_x_.data(), wide_y_.data());
  }

  Sample SampleAt(size_t i) const { return {Element{std::bit_cast<uint32_t>(x_[i])}}; }
  Element ResultAt(size_t i) const { return {std::bit_cast<uint32_t>(y_[i])}; }

  // The errors and positions of results that seem to be off by more than `ulp`, on a scale of at
  // least `least_scale`.
  std::vector<std::pair<double, size_t>> Suspects(double ulp, double least_scale) {
    least_scale = std::max(least_scale, 0x1p-126);
    for (size_t i = 0; i < kBlockSize; ++i) {
      errors_[i] = Estimate(y_[i], wide_y_[i], least_scale);
    }
    std::vector<std::pair<double, size_t>> suspects;
    for (size_t i = 0; i < kBlockSize; ++i) {
      if (errors_[i] > ulp) suspects.emplace_back(errors_[i], i);
    }
    return suspects;
  }

 private:
  static void Run(const ops::Op& op, DType dtype, const void* in, void* out) {
    const cpu::Operand operand = {.data = static_cast<const std::byte*>(in)};
    const cpu::Operand* const operands = &operand;
    FastestTarget().OpLoop(op, dtype)(&operands, static_cast<std::byte*>(out), kBlockSize);
  }

  // Without branches, so that it is vectorised.
  static double Estimate(double got, double want, double least_scale) {
    constexpr uint64_t kExponent = uint64_t{0x7FF} << 52;
    constexpr uint64_t kInverseUlp = uint64_t{2 * 1023 + 23} << 52;
    const double scale = std::min(std::max(std::abs(want), least_scale), 0x1p200);
    const auto per_ulp =
        std::bit_cast<double>(kInverseUlp - (std::bit_cast<uint64_t>(scale) & kExponent));
    const double error = std::abs(got - want) * per_ulp;
    const bool overflows = std::abs(want) >= 0x1.ffffffp127 && got == want * kInf;
    const bool both_nan = got != got && want != want;
    const bool wrong_zero = got == 0 && std::copysign(1.0, got) != std::copysign(1.0, want);
    return overflows || both_nan ? 0 : (error != error || wrong_zero ? kInf : error);
  }

  std::array<float, kBlockSize> x_;
  std::array<float, kBlockSize> y_;
  std::array<double, kBlockSize> wide_x_;
  std::array<double, kBlockSize> wide_y_;
  std::array<double, kBlockSize> errors_;
};

class Sweeper {
 public:
  Sweeper(const Subject& subject, uint64_t stride) : subject_(subject), stride_(stride) {}

  void Work() {
    const Precision precision(Precision::kUsual);
    Block block;
    const uint64_t blocks = (kPatterns / stride_ + kBlockSize - 1) / kBlockSize;
    for (uint64_t i = next_++; i < blocks && !stop_; i = next_++) {
      // Out of order, so that the worst so far soon gets near the worst of all.
      constexpr uint64_t kPrime = 2654435761;
      block.Evaluate(subject_.op, i * kPrime % blocks * kBlockSize * stride_, stride_);
      Examine(block);
    }
    mpfr_free_cache();
  }

  Sweep Result() {
    tally_.count = kPatterns / stride_;
    return {tally_, passed_over_};
  }

 private:
  // The share of the bound beyond which an error is worth the oracle's time.
  double Threshold() const { return std::min(1.0, worst_share_ + 0.001); }

  // A scale varies slowly, so the least of a few values stands for the block's.
  double LeastScale(const Block& block) const {
    double least = kInf;
    for (const size_t i : {size_t{0}, kBlockSize / 3, kBlockSize / 2 + 1, kBlockSize - 1}) {
      least = std::fmin(least, ScaleAt(subject_, block.SampleAt(i)).ToDouble());
    }
    return std::isfinite(least) ? least : 0;
  }

  void Examine(Block& block) {
    // Not at the first sample: a round number may have a tighter bound of its own.
    const double bound = std::min(BoundAt(subject_, block.SampleAt(kBlockSize / 3)),
                                  BoundAt(subject_, block.SampleAt(kBlockSize - 1)));
    auto suspects = block.Suspects(Threshold() * bound, 0);
    if (!suspects.empty() && subject_.row.scale) {
      suspects = block.Suspects(Threshold() * bound, LeastScale(block));
    }
    std::ranges::sort(suspects, std::greater());
    for (size_t rank = 0; rank < suspects.size() && !stop_; ++rank) {
      const auto [estimate, i] = suspects[rank];
      if (rank < kMostSuspects && estimate > Threshold() * bound) {
        Record(block.SampleAt(i), block.ResultAt(i));
      } else if (estimate > bound) {
        ++passed_over_;
      }
    }
  }

  void Record(const Sample& sample, const Element& got) {
    const Verdict verdict = Judge(subject_, sample, got);
    const std::lock_guard lock(mutex_);
    tally_.Add(subject_, sample, got, verdict);
    worst_share_ = tally_.worst_share;
    stop_ = tally_.HasSeenEnough();
  }

  const Subject subject_;
  const uint64_t stride_;
  std::atomic<uint64_t> next_ = 0;
  std::atomic<uint64_t> passed_over_ = 0;
  std::atomic<double> worst_share_ = 0;
  std::atomic<bool> stop_ = false;
  std::mutex mutex_;
  Tally tally_;
};

}  // namespace

bool CanSweepExhaustively(const ops::Op& op) {
  return op.arity() == 1 && op.ResultType(DType::kFloat32) == DType::kFloat32 &&
         FastestTarget().OpLoop(op, DType::kFloat32) != nullptr &&
         FastestTarget().OpLoop(op, DType::kFloat64) != nullptr;
}

Sweep SweepExhaustively(const ops::Op& op, const Row& row, uint64_t stride) {
  Sweeper sweeper({op, row, DType::kFloat32}, stride);
  std::vector<std::thread> threads(std::max(1U, std::thread::hardware_concurrency()));
  for (std::thread& thread : threads) thread = std::thread([&] { sweeper.Work(); });
  for (std::thread& thread : threads) thread.join();
  return sweeper.Result();
}

}  // namespace lanewise::accuracy
