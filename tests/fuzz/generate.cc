#include "tests/fuzz/generate.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "absl/base/no_destructor.h"
#include "absl/log/absl_check.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "kernels/ops/table.h"
#include "kernels/tensor/number.h"
#include "proto/convert.h"

namespace lanewise::fuzz {
namespace {

constexpr const char* kLiterals[] = {"2",
                                     "1",
                                     "0",
                                     "-1",
                                     "0.5",
                                     "3",
                                     "s",
                                     "n",
                                     "pi",
                                     "inf",
                                     "nan",
                                     "2j",
                                     "True",
                                     "-0.0",
                                     "1e308",
                                     "200",
                                     "255",
                                     "65536",
                                     "1e-320",
                                     "68719476736",
                                     "9223372036854775807",
                                     "-9223372036854775808",
                                     "18446744073709551615"};
constexpr const char* kOperators[] = {"+", "-", "*",  "/",  "//", "%",  "**", "&",
                                      "|", "^", "<<", ">>", "<",  ">=", "==", "!="};
constexpr const char* kBuiltins[] = {
    "to",         "bitcast",      "arange", "flip", "transpose", "permute", "take",
    "interleave", "deinterleave", "sum",    "mean", "amax",      "any"};
constexpr const char* kPlainExpressions[] = {"x + y",
                                             "x",
                                             "x * s, y == x",
                                             "sum(x)",
                                             "x // y",
                                             "take(x, y)",
                                             "flip(x, [0]) * y",
                                             "x - mean(x, dim=-1, keepdim=True)",
                                             "transpose(x, 0, -1)",
                                             "where(x == y, n, y), x"};

absl::Cord Noise(Choices& choices, size_t bytes) {
  static const absl::NoDestructor<absl::Cord> kNoise([] {
    std::string noise(3 << 20, '\0');
    std::ranges::generate(noise, std::minstd_rand());
    return absl::Cord(std::move(noise));
  }());
  return kNoise->Subcord(choices.Below(256) * 16, bytes);
}

std::string AnyTerm(Choices& choices, int depth);

std::string AnyArgument(Choices& choices, const ops::Parameter& parameter, int depth) {
  const std::string_view name = parameter.name;
  const auto dimension = [&] { return choices.Among({"-1", "0", "1", "-2", "2", "16"}); };
  if (name == "dtype") return std::string(choices.Among(kDTypes).name);
  if (name == "dims") return choices.Among({"[0]", "[1, 0]", "[-1]", "[2, 0, 1]", "[]", "[0, 0]"});
  if (name.starts_with("dim") || name == "first") return dimension();
  if (name == "keepdim") return choices.Among({"True", "False"});
  if (parameter.IsSelector() && !choices.OneIn(4)) return std::string(parameter.default_text);
  const bool is_number = parameter.keyword_only || name == "n" || name == "start" ||
                         name == "end" || name == "stop" || name == "step";
  return is_number && !choices.OneIn(4) ? choices.Among(kLiterals) : AnyTerm(choices, depth);
}

std::string AnyCall(Choices& choices, const ops::Function& function, int depth) {
  std::vector<std::string> arguments;
  bool by_name = false;
  for (const ops::Parameter& parameter : choices.Among(function.forms).parameters) {
    const bool left_out = !parameter.default_text.empty() && choices.OneIn(2);
    by_name |= left_out || parameter.keyword_only || choices.OneIn(16);
    if (left_out) continue;
    arguments.push_back(AnyArgument(choices, parameter, depth));
    if (by_name) arguments.back().insert(0, absl::StrCat(parameter.name, "="));
  }
  return absl::StrCat(function.name, "(", absl::StrJoin(arguments, ", "), ")");
}

std::string AnyTerm(Choices& choices, int depth) {
  switch (choices.Below(depth == 0 ? 3 : 9)) {
    case 0:
      return "x";
    case 1:
      return choices.Among({"y", "t"});
    case 2:
      return choices.OneIn(2) ? choices.Among(kLiterals) : "x";
    case 3:
    case 4: {
      std::string text = "(" + AnyTerm(choices, depth - 1) + " ";
      text += choices.Among(kOperators);
      return text + " " + AnyTerm(choices, depth - 1) + ")";
    }
    case 5:
      return AnyCall(choices, choices.Among(ops::AllFunctions()).second, depth - 1);
    case 6: {
      const std::string sign = choices.Among({"-", "~", "+"});
      return sign + AnyTerm(choices, depth - 1);
    }
    default:
      return AnyCall(choices, *ops::FindFunction(choices.Among(kBuiltins)), depth - 1);
  }
}

}  // namespace

v1::Tensor NoisyTensor(Choices& choices, const TensorSpec& spec) {
  v1::Tensor message;
  SetSpec(spec, &message);
  message.set_data(Noise(choices, spec.bytes()));
  return message;
}

Shape AnyShape(Choices& choices) {
  if (!choices.OneIn(4)) return choices.Among<Shape>({{3}, {2, 3}, {}, {1}, {2, 1}, {4, 2, 3}});
  if (choices.OneIn(8)) return {int64_t{1} << choices.Below(58), 0};
  Shape shape(choices.Below(4));
  for (int64_t& size : shape) size = choices.Among({1, 3, 0, 2, 8, 17});
  if (shape.size() < 3 && choices.OneIn(4)) shape.push_back(choices.Among({63, 65, 300}));
  return shape;
}

v1::Tensor AnyTensor(Choices& choices) {
  const DType dtype = choices.OneIn(2) ? choices.Among(kDTypes).dtype
                                       : choices.Among({DType::kFloat32, DType::kInt64});
  const TensorSpec spec{dtype, AnyShape(choices)};
  if (spec.elements() > 32 || choices.OneIn(2)) return NoisyTensor(choices, spec);
  // Small integers make indices, orders and divisions by zero.
  const Tensor tensor = Tensor::OnHost(spec).value();
  const size_t first = choices.Below(4);
  for (int64_t i = 0; i < spec.elements(); ++i) {
    WriteElement(dtype, static_cast<int64_t>((first + i) % 4),
                 tensor.buffer.data() + i * SizeOf(dtype));
  }
  v1::Tensor message;
  (choices.OneIn(3) ? ToTypedMessage : ToMessage)(tensor, &message);
  return message;
}

v1::Tensor LargeTensor(Choices& choices) {
  const DType dtype = choices.Among({DType::kComplex128, DType::kComplex128, DType::kInt8});
  return NoisyTensor(choices,
                     {dtype, choices.Among<Shape>({{22'000, 3}, {22'000, 3}, {22'000, 1}})});
}

std::string AnyExpression(Choices& choices) {
  std::string text = "t = y";
  while (choices.OneIn(3)) text += "; t = " + AnyTerm(choices, 2);
  text += choices.Among({"; ", "\n", " # a comment\n"});
  text += AnyTerm(choices, 1 + static_cast<int>(choices.Below(4)));
  while (choices.OneIn(4)) text += ", " + AnyTerm(choices, 2);
  if (choices.OneIn(5)) choices.Damage(text);
  return text;
}

v1::EvaluateRequest AnyRequest(Choices& choices, bool large) {
  v1::EvaluateRequest request;
  request.set_expression(choices.OneIn(3) ? AnyExpression(choices)
                                          : choices.Among(kPlainExpressions));
  auto& inputs = *request.mutable_inputs();
  inputs["x"] = large ? LargeTensor(choices) : AnyTensor(choices);
  inputs["y"] = large && choices.OneIn(2) ? LargeTensor(choices) : AnyTensor(choices);
  (*request.mutable_scalars())["s"] = choices.Among<double>({0.5, -1e300, NAN});
  (*request.mutable_int_scalars())["n"] = choices.Among<int64_t>({2, -1, INT64_MIN});
  request.set_device(choices.Among({v1::DEVICE_UNSPECIFIED, v1::DEVICE_UNSPECIFIED,
                                    v1::DEVICE_UNSPECIFIED, v1::DEVICE_CPU, v1::DEVICE_CUDA}));
  return request;
}

std::string Serialized(const google::protobuf::Message& message) {
  std::string bytes;
  google::protobuf::io::StringOutputStream stream(&bytes);
  google::protobuf::io::CodedOutputStream out(&stream);
  out.SetSerializationDeterministic(true);
  ABSL_CHECK(message.SerializeToCodedStream(&out));
  out.Trim();
  return bytes;
}

grpc::ByteBuffer InSlices(Choices& choices, std::string_view bytes) {
  std::vector<grpc::Slice> slices;
  do {
    const std::string_view part =
        bytes.substr(0, choices.OneIn(2) ? 1 + choices.Below(200) : bytes.size());
    slices.emplace_back(part.data(), part.size());
    bytes.remove_prefix(part.size());
  } while (!bytes.empty());
  return {slices.data(), slices.size()};
}

}  // namespace lanewise::fuzz
