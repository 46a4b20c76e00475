// A ModelInfer's bytes decode as Protobuf would have them. The request is refused with a clear
// message, or gives a reply in which each output has the bytes that its datatype and shape call
// for.
#include "absl/base/no_destructor.h"
#include "absl/status/status_macros.h"
#include "kernels/cpu/scalar.h"
#include "proto/convert.h"
#include "server/inference/catalog.h"
#include "server/inference/datatype.h"
#include "server/inference/translate.h"
#include "tests/fuzz/generate.h"
#include "tests/fuzz/refusal.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/targets.h"

namespace lanewise::fuzz {
namespace {

server::Catalog& TheCatalog() {
  static absl::NoDestructor<expr::Compiler> compiler(cpu::EvaluateScalar, 1 << 20);
  static absl::NoDestructor<server::Catalog> catalog(std::vector<server::Model>(), *compiler);
  return *catalog;
}

void AddTypedValues(Choices& choices, const TensorSpec& spec, inference::InferTensorContents& to) {
  const DType part = RealOf(choices.OneIn(8) ? choices.Among(kDTypes).dtype : spec.dtype);
  const int value = choices.Among({1, 0, 2, -1, 70'000});
  for (int64_t count = TypedValueCount(spec); count > 0; --count) {
    if (part == DType::kBool) to.add_bool_contents(value > 0);
    if (part == DType::kInt64) to.add_int64_contents(value);
    if (part == DType::kUint64) to.add_uint64_contents(value);
    if (part == DType::kFloat32) to.add_fp32_contents(static_cast<float>(value));
    if (part == DType::kFloat64) to.add_fp64_contents(value);
    if (CategoryOf(part) != Category::kInteger || SizeOf(part) == 8) continue;
    IsSigned(part) ? to.add_int_contents(value) : to.add_uint_contents(value);
  }
}

void AddInputs(Choices& choices, const server::Model& model,
               inference::ModelInferRequest& request) {
  const bool typed = choices.OneIn(3);
  for (const server::Model::Tensor& declared : model.inputs) {
    const TensorSpec spec{declared.spec.dtype, AnyShape(choices)};
    auto& input = *request.add_inputs();
    server::DescribeTensor(declared.name, spec, input);
    typed ? AddTypedValues(choices, spec, *input.mutable_contents())
          : request.add_raw_input_contents(std::string(NoisyTensor(choices, spec).data()));
  }
}

void SetAnyValue(Choices& choices, inference::InferParameter& value) {
  const size_t kind = choices.Below(6);
  if (kind < 2) return value.set_int64_param(choices.Among<int64_t>({0, -1, 2, INT64_MIN}));
  if (kind == 2) return value.set_double_param(choices.Among<double>({0.5, NAN, -INFINITY}));
  if (kind == 3) return value.set_bool_param(choices.OneIn(2));
  value.set_string_param(choices.Among({"int8", "[0]", "floor", "1, INPUT0", "1), x(", ""}));
}

inference::ModelInferRequest AnyInference(Choices& choices) {
  inference::ModelInferRequest request;
  const ops::Function& function = choices.Among(ops::AllFunctions()).second;
  request.set_model_name(function.name);
  if (choices.OneIn(2)) {
    absl::StrAppend(request.mutable_model_name(), "_", choices.Among(kDTypes).name);
  }
  const auto entry = TheCatalog().Find(request.model_name(), "");
  if (entry.ok()) AddInputs(choices, (*entry)->model, request);
  for (const ops::Parameter& parameter : choices.Among(function.forms).parameters) {
    if (parameter.name == "input" || !choices.OneIn(2)) continue;
    SetAnyValue(choices, (*request.mutable_parameters())[parameter.name]);
  }
  while (choices.OneIn(8)) request.add_outputs()->set_name(choices.Among({"OUTPUT0", "OUTPUT1"}));
  return request;
}

void CheckReply(grpc::ByteBuffer& bytes, const server::ReplyPlan& plan,
                const std::vector<Tensor>& outputs) {
  inference::ModelInferResponse reply;
  ABSL_CHECK_OK(server::Decode(bytes, reply));
  ABSL_CHECK_EQ(reply.outputs_size(), std::ssize(plan.outputs));
  ABSL_CHECK_EQ(reply.raw_output_contents_size(), reply.outputs_size());
  for (int i = 0; i < reply.outputs_size(); ++i) {
    const DType dtype = server::DatatypeNamed(reply.outputs(i).datatype()).value();
    const std::string& data = reply.raw_output_contents(i);
    ABSL_CHECK_EQ(ElementCount(reply.outputs(i).shape()) * SizeOf(dtype), data.size());
    ABSL_CHECK(data == BytesIn(outputs.at(plan.outputs[i])));
  }
}

absl::Status Infer(const inference::ModelInferRequest& request, const server::RepeatedBytes& raw) {
  ABSL_ASSIGN_OR_RETURN(const server::Catalog::Entry* entry,
                        TheCatalog().Find(request.model_name(), request.model_version()));
  ABSL_ASSIGN_OR_RETURN(const server::ReplyPlan plan, PlanReply(entry->model, request));
  ABSL_ASSIGN_OR_RETURN(const v1::EvaluateRequest evaluate, ToEvaluate(entry->model, request, raw));
  ABSL_ASSIGN_OR_RETURN(const std::vector<Tensor> outputs, Reference(evaluate));
  v1::EvaluateResponse evaluated;
  for (const Tensor& output : outputs) ToMessage(output, evaluated.add_outputs());
  grpc::ByteBuffer bytes;
  ABSL_RETURN_IF_ERROR(EncodeReply(entry->model, plan, evaluated, bytes));
  CheckReply(bytes, plan, outputs);
  return absl::OkStatus();
}

}  // namespace

void FuzzInference(Choices& choices) {
  std::string bytes = Serialized(AnyInference(choices));
  if (choices.OneIn(2)) choices.Damage(bytes);
  grpc::ByteBuffer buffer = InSlices(choices, bytes);
  inference::ModelInferRequest request;
  server::RepeatedBytes raw{inference::ModelInferRequest::kRawInputContentsFieldNumber};
  const absl::Status decoded = server::Decode(buffer, request, raw);
  inference::ModelInferRequest plain;
  const bool valid = plain.ParseFromString(bytes);
  if (!decoded.ok()) {
    ABSL_CHECK(!valid || bytes.size() > 256 << 10) << decoded;
    return CheckStatus(choices, decoded, "decoding ");
  }
  // It may take a tag or a length with more bytes of padding than Protobuf does.
  if (valid) {
    ABSL_CHECK(std::ranges::equal(raw.entries, plain.raw_input_contents(), std::equal_to()));
    plain.clear_raw_input_contents();
    ABSL_CHECK(Serialized(request) == Serialized(plain));
  }
  const absl::Status status = Infer(request, raw);
  CheckStatus(choices, status);
  ABSL_CHECK(status.ok() || BlamesInput(status) || absl::IsNotFound(status) ||
             absl::IsUnimplemented(status) || absl::IsCancelled(status))
      << status;
}

}  // namespace lanewise::fuzz
