#include "server/inference/translate.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "kernels/expr/limits.h"
#include "kernels/tensor/text.h"
#include "proto/convert.h"
#include "server/inference/contents.h"
#include "server/inference/datatype.h"
#include "server/inference/op_model.h"
#include "server/request.h"

namespace lanewise::server {
namespace {

using InferInput = inference::ModelInferRequest::InferInputTensor;

// The reply repeats the id, which no memory is reserved for.
constexpr size_t kMaxIdBytes = 4096;

// The position of the input or output that a request names. It must use no extension.
template <class Message>
absl::StatusOr<int> PositionOf(const Message& message, std::string_view kind,
                               const std::vector<Model::Tensor>& declared) {
  if (message.parameters().contains("shared_memory_region")) {
    return absl::UnimplementedError(kNoSharedMemory);
  }
  if (message.parameters().contains("classification")) {
    return absl::UnimplementedError("classification is not supported; outputs come whole");
  }
  const auto found = std::ranges::find(declared, message.name(), &Model::Tensor::name);
  if (found != declared.end()) return found - declared.begin();
  const auto add_name = [](std::string* out, const Model::Tensor& tensor) { *out += tensor.name; };
  return absl::InvalidArgumentError(absl::StrCat(
      "there is no ", kind, " ", Quoted(message.name()),
      "; there are: ", declared.empty() ? "none" : absl::StrJoin(declared, ", ", add_name)));
}

absl::Status WrongDatatype(const Model& model, DType declared, std::string_view given) {
  std::string message =
      absl::StrCat("the datatype is ", Quoted(given), ", but must be ", DatatypeName(declared));
  const std::optional<DType> dtype = DatatypeNamed(given);
  if (const auto sibling = dtype ? SiblingName(model, *dtype) : std::nullopt) {
    if (*sibling != model.name) absl::StrAppend(&message, "; try the model ", Quoted(*sibling));
  }
  return absl::InvalidArgumentError(message);
}

absl::StatusOr<TensorSpec> CheckedSpec(const Model& model, const TensorSpec& declared,
                                       const InferInput& input) {
  if (input.datatype() != DatatypeName(declared.dtype)) {
    return WrongDatatype(model, declared.dtype, input.datatype());
  }
  ABSL_RETURN_IF_ERROR(CheckedElementCount(input.shape()).status());
  ABSL_ASSIGN_OR_RETURN(Shape shape, FromWireShape(declared.dtype, input.shape()));
  const auto fits = [](int64_t wanted, int64_t size) {
    return wanted == kFreeSize || wanted == size;
  };
  if (!model.IsOp() && !std::ranges::equal(declared.shape, shape, fits)) {
    return absl::InvalidArgumentError(absl::StrCat("the shape is ", ShapeText(input.shape()),
                                                   ", but must be ",
                                                   ShapeText(WireShape(declared))));
  }
  return TensorSpec{declared.dtype, std::move(shape)};
}

// `raw` is null if the input is typed.
absl::Status FillInput(const Model& model, const TensorSpec& declared, const InferInput& input,
                       const absl::Cord* raw, v1::Tensor& tensor) {
  if (tensor.dtype() != v1::DTYPE_UNSPECIFIED) {
    return absl::InvalidArgumentError("it is given twice");
  }
  if (raw != nullptr && input.contents().ByteSizeLong() > 0) {
    return absl::InvalidArgumentError("it has contents, but the request has raw_input_contents");
  }
  ABSL_ASSIGN_OR_RETURN(const TensorSpec spec, CheckedSpec(model, declared, input));
  ABSL_ASSIGN_OR_RETURN(const absl::Cord data, raw ? *raw : BytesOf(input.contents(), spec));
  SetSpec(spec, &tensor);
  tensor.set_data(data);
  return absl::OkStatus();
}

absl::Status FillInputs(const Model& model, const inference::ModelInferRequest& request,
                        const std::vector<absl::Cord>& raw, v1::EvaluateRequest& evaluate) {
  absl::InlinedVector<int, 4> positions;
  for (const InferInput& input : request.inputs()) {
    ABSL_ASSIGN_OR_RETURN(positions.emplace_back(), PositionOf(input, "input", model.inputs));
  }
  if (!raw.empty() && raw.size() != positions.size()) {
    return absl::InvalidArgumentError(absl::StrCat("raw_input_contents has ", raw.size(),
                                                   " entries for ", positions.size(), " inputs"));
  }
  auto& tensors = *evaluate.mutable_inputs();
  for (int i = 0; i < request.inputs_size(); ++i) {
    const Model::Tensor& declared = model.inputs[positions[i]];
    const absl::Status status = FillInput(model, declared.spec, request.inputs(i),
                                          raw.empty() ? nullptr : &raw[i], tensors[declared.name]);
    ABSL_RETURN_IF_ERROR(InInput(declared.name, status));
  }
  for (const Model::Tensor& declared : model.inputs) {
    if (tensors.contains(declared.name)) continue;
    return absl::InvalidArgumentError(absl::StrCat("input ", Quoted(declared.name), " is missing"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ReplyPlan> PlanReply(const Model& model,
                                    const inference::ModelInferRequest& request) {
  if (request.id().size() > kMaxIdBytes) return expr::OverLimit("the id", kMaxIdBytes, "bytes");
  ReplyPlan plan{.id = request.id()};
  for (const auto& output : request.outputs()) {
    ABSL_ASSIGN_OR_RETURN(const int position, PositionOf(output, "output", model.outputs));
    if (std::ranges::contains(plan.outputs, position)) {
      return absl::InvalidArgumentError(
          absl::StrCat("output ", Quoted(output.name()), " is asked for twice"));
    }
    plan.outputs.push_back(position);
  }
  if (plan.outputs.empty()) {
    plan.outputs.resize(model.outputs.size());
    std::ranges::iota(plan.outputs, 0);
  }
  return plan;
}

absl::StatusOr<v1::EvaluateRequest> ToEvaluate(const Model& model,
                                               const inference::ModelInferRequest& request,
                                               const RepeatedBytes& raw) {
  v1::EvaluateRequest evaluate;
  ABSL_RETURN_IF_ERROR(FillInputs(model, request, raw.entries, evaluate));
  for (const Model::Tensor& constant : model.constants) {
    v1::Tensor& tensor = (*evaluate.mutable_inputs())[constant.name];
    SetSpec(constant.spec, &tensor);
    tensor.set_data(constant.data);
  }
  ABSL_ASSIGN_OR_RETURN(
      *evaluate.mutable_expression(),
      model.IsOp() ? OpExpression(model, request.parameters()) : model.expression);
  return evaluate;
}

absl::Status EncodeReply(const Model& model, const ReplyPlan& plan,
                         const v1::EvaluateResponse& evaluated, grpc::ByteBuffer& bytes) {
  if (std::cmp_not_equal(evaluated.outputs_size(), model.outputs.size())) {
    return absl::InvalidArgumentError("the parameters change the number of outputs");
  }
  inference::ModelInferResponse response;
  response.set_model_name(model.name);
  response.set_model_version(kModelVersion);
  response.set_id(plan.id);
  RepeatedBytes raw{inference::ModelInferResponse::kRawOutputContentsFieldNumber};
  for (const int position : plan.outputs) {
    const v1::Tensor& output = evaluated.outputs(position);
    ABSL_ASSIGN_OR_RETURN(const TensorSpec spec, DeclaredSpecOf(output));
    DescribeTensor(model.outputs[position].name, spec, *response.add_outputs());
    raw.entries.push_back(output.data());
  }
  return Encode(response, raw, bytes);
}

}  // namespace lanewise::server
