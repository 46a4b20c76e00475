#include "kernels/cpu/target.h"

#include <algorithm>

#include "absl/base/no_destructor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hwy/targets.h"
#include "kernels/cpu/targets.inc"
#include "kernels/ops/table.h"
#include "kernels/tensor/text.h"

namespace lanewise::cpu {

#define LANEWISE_DECLARE_FAMILY(target, family) extern const FamilyLoops family##_loops;
#define LANEWISE_DECLARE_TARGET(target, hwy_target)      \
  namespace target {                                     \
  LANEWISE_FOR_FAMILIES(LANEWISE_DECLARE_FAMILY, target) \
  extern const CastLoops cast_loops;                     \
  extern const Reductions reduction_loops;               \
  extern const Transposes transpose_loops;               \
  extern const ChainLoops chain_loops;                   \
  extern const Streamer streamer;                        \
  extern const CopyRuns run_loops;                       \
  }
LANEWISE_FOR_TARGETS(LANEWISE_DECLARE_TARGET)

namespace {

std::vector<Target> FindSupported() {
  std::vector<Target> targets;
  const auto runs = [](int64_t needed) { return (hwy::SupportedTargets() & needed) == needed; };
#define LANEWISE_FAMILY_ADDRESS(target, family) &target::family##_loops,
#define LANEWISE_ADD_TARGET(target, hwy_target)                                           \
  if (runs(hwy_target)) {                                                                 \
    targets.push_back(                                                                    \
        Target(#target, {LANEWISE_FOR_FAMILIES(LANEWISE_FAMILY_ADDRESS, target)},         \
               {&target::cast_loops, &target::chain_loops, &target::run_loops,            \
                &target::transpose_loops, &target::reduction_loops, &target::streamer})); \
  }
  LANEWISE_FOR_TARGETS(LANEWISE_ADD_TARGET)
  return targets;
}

}  // namespace

absl::Span<const Target> Target::Supported() {
  static const absl::NoDestructor kSupported(FindSupported());
  return *kSupported;
}

absl::StatusOr<const Target*> Target::Named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Target& target : Supported()) {
    if (name == "auto" || name == target.name()) return &target;
    names.push_back(target.name());
  }
  return absl::InvalidArgumentError(absl::StrCat("this CPU has no target ", Quoted(name),
                                                 "; it runs ", absl::StrJoin(names, ", ")));
}

Target::Target(std::string_view name, absl::Span<const FamilyLoops* const> families,
               CommonLoops common)
    : name_(name), common_(common) {
  for (const FamilyLoops* family : families) {
    rows_.insert(rows_.end(), family->rows, family->rows + family->count);
  }
  rows_.resize(ops::AllOps().size());
}

double Target::float_lanes() const {
  if (name_ == "avx512") return 16;
  if (name_ == "avx2") return 8;
  return name_ == "neon" ? 4 : 0.25;  // The portable fma is a call.
}

Loop Target::OpLoop(const ops::Op& op, DType compute) const {
  return rows_[ops::IndexOf(op)].by_compute_type[lanewise::IndexOf(compute)];
}

ReduceRows Target::Reducer(const ops::Op& combine, DType dtype) const {
  return std::ranges::find(*common_.reductions, ops::CallNameOf(combine), &Reduction::combine)
      ->by_dtype[lanewise::IndexOf(dtype)];
}

Loop Target::HalvesLoop(const ops::Op& op, DType half) const {
  return rows_[ops::IndexOf(op)].with_halves[half == DType::kFloat16 ? 0 : 1];
}

}  // namespace lanewise::cpu
