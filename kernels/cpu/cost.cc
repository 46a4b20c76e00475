#include "kernels/cpu/cost.h"

#include <algorithm>

#include "kernels/cpu/schedule.h"
#include "kernels/cpu/variation.h"

namespace lanewise::cpu {
namespace {

// Pass::cost, less what is computed once for many elements.
double CostPerElement(const expr::PassPlan& planned) {
  constexpr double kWorthALook = 1 << 20;
  // A run of this many pays for keeping rows. Each slice computes them again, for about this share.
  constexpr int64_t kLongRun = 16 << 10;
  constexpr double kShareOfRows = 1.0 / 32;
  const expr::Pass& pass = *planned.pass;
  const auto elements = static_cast<double>(planned.elements);
  if (elements * pass.cost < kWorthALook) return pass.cost;
  const auto variations = VariationsOf(planned);
  const bool keeps_rows =
      planned.elements >= kLongRun &&
      HasRoomForRows(planned, std::ranges::count(variations, Variation{true, false}));
  // Less than a tile's lanes is never computed.
  const double least_share = std::min(kTileLanes / elements, 1.0);
  double cost = 0;
  for (size_t i = 0; i < pass.code.size(); ++i) {
    const auto [along_rows, between_rows] = variations[i];
    double share = between_rows ? 1.0 / planned.shape.back() : 0;
    if (along_rows) share = keeps_rows && !between_rows ? kShareOfRows : 1;
    cost += pass.code[i].cost * std::max(share, least_share);
  }
  return cost;
}

}  // namespace

double Nanoseconds(const Target& target, const expr::PassPlan& planned) {
  constexpr double kPerInstruction = 0.2;  // Of a whole register.
  constexpr double kPerByte = 0.02;
  const expr::Pass& pass = *planned.pass;
  const size_t bytes = (pass.loads.size() + pass.stores.size()) * pass.widest_element;
  return planned.elements *
         (CostPerElement(planned) * kPerInstruction / target.float_lanes() + bytes * kPerByte);
}

absl::Duration WorkOf(const Target& target, const expr::Plan& plan) {
  constexpr double kPerPass = 300;
  double nanoseconds = 0;
  for (const expr::PassPlan& planned : plan.passes) {
    nanoseconds += kPerPass + Nanoseconds(target, planned);
  }
  return absl::Nanoseconds(static_cast<int64_t>(nanoseconds));
}

}  // namespace lanewise::cpu
