#include "kernels/cpu/cost.h"

#include "kernels/cpu/schedule.h"
#include "kernels/cpu/variation.h"

namespace lanewise::cpu {
namespace {

// Pass::cost, less what is computed once for many elements.
double CostPerElement(const expr::PassPlan& planned) {
  // Rows are kept only if they fit, so little of that gain is counted on.
  constexpr double kShareOfRows = 0.125;
  const expr::Pass& pass = *planned.pass;
  if (planned.elements < 16 * kShortRow) return pass.cost;
  const auto columns = static_cast<double>(planned.shape.back());
  const bool keeps_rows = planned.shape.size() > 1 && columns <= kShortRow;
  const auto variations = VariationsOf(planned);
  double cost = 0;
  for (size_t i = 0; i < pass.code.size(); ++i) {
    if (variations[i].along_rows) {
      cost += pass.code[i].cost * (keeps_rows && !variations[i].between_rows ? kShareOfRows : 1);
    } else if (variations[i].between_rows) {
      cost += pass.code[i].cost / columns;
    }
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
