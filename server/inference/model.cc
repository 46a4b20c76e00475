#include "server/inference/model.h"

#include <algorithm>

#include "absl/status/status_macros.h"
#include "kernels/tensor/text.h"
#include "server/request.h"

namespace lanewise::server {
namespace {

// The outputs when the free dimensions have these sizes, in their order.
absl::StatusOr<std::vector<TensorSpec>> OutputsAt(const Model& model, expr::Compiler& compiler,
                                                  const std::vector<int64_t>& sizes) {
  Inputs inputs;
  auto next = sizes.begin();
  for (const Model::Tensor& input : model.inputs) {
    Shape& shape = inputs.emplace_back(Input{input.name, input.spec}).spec.shape;
    for (int64_t& size : shape) size = size == kFreeSize ? *next++ : size;
    ABSL_RETURN_IF_ERROR(InInput(input.name, CheckedElementCount(shape).status()));
  }
  for (const Model::Tensor& constant : model.constants) {
    inputs.push_back({constant.name, constant.spec});
  }
  v1::EvaluateRequest request;
  request.set_expression(model.expression);
  ABSL_ASSIGN_OR_RETURN(const expr::Plan plan, PlanOf(compiler, request, inputs));
  return std::vector(plan.outputs().begin(), plan.outputs().end());
}

void FreeWhatDiffers(const std::vector<TensorSpec>& others, std::vector<TensorSpec>& outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    std::ranges::transform(outputs[i].shape, others[i].shape, outputs[i].shape.begin(),
                           [](int64_t a, int64_t b) { return a == b ? a : kFreeSize; });
  }
}

}  // namespace

absl::Status InModel(std::string_view name, const absl::Status& status) {
  return status.ok() ? status : InContext("model " + Quoted(name), status);
}

// A size of 1 broadcasts with any other, so from there each free dimension can grow on its own and
// show which outputs follow it. Half of 1 is empty, though, which some ops refuse; 2 serves those.
absl::StatusOr<std::vector<TensorSpec>> OutputsOf(const Model& model, expr::Compiler& compiler) {
  constexpr int64_t kGrown = 6;
  std::vector<int64_t> sizes;
  for (const Model::Tensor& input : model.inputs) {
    sizes.insert(sizes.end(), std::ranges::count(input.spec.shape, kFreeSize), 1);
  }
  absl::StatusOr<std::vector<TensorSpec>> outputs = OutputsAt(model, compiler, sizes);
  if (!outputs.ok()) {
    std::ranges::fill(sizes, 2);
    auto at_two = OutputsAt(model, compiler, sizes);
    if (!at_two.ok()) return outputs;
    outputs = std::move(at_two);
  }
  for (int64_t& size : sizes) {
    const int64_t least = std::exchange(size, kGrown);
    if (const auto grown = OutputsAt(model, compiler, sizes); grown.ok()) {
      FreeWhatDiffers(*grown, *outputs);
    }
    size = least;
  }
  return outputs;
}

}  // namespace lanewise::server
