#include "server/inference/model_file.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "kernels/tensor/text.h"
#include "server/inference/contents.h"
#include "server/inference/datatype.h"
#include "server/inference/json.h"

namespace lanewise::server {
namespace {

// Reads a member that is there, and names it in a failure.
template <class Read>
auto ReadMember(const Json& object, std::string_view key, Read read) -> decltype(read(object)) {
  auto value = read(object.at(key));
  ABSL_RETURN_IF_ERROR(InContext(key, value.status()));
  return value;
}

// Reads a list of things with distinct names, if there is one, and names the `kind` that fails.
template <class Item, class Read>
absl::Status ReadList(const Json& object, std::string_view kind, Read read,
                      std::vector<Item>& items) {
  const auto list = object.find(absl::StrCat(kind, "s"));
  if (list == object.end()) return absl::OkStatus();
  if (!list->is_array()) return InContext(list.key(), Expected("a list", *list));
  for (const Json& json : *list) {
    absl::StatusOr<Item> item = read(json);
    if (item.ok() && std::ranges::contains(items, item->name, &Item::name)) {
      item = absl::InvalidArgumentError("the name is used twice");
    }
    const Json& name = json.contains("name") ? json.at("name") : json;
    const std::string label =
        name.is_string() ? Quoted(name.get<std::string>()) : absl::StrCat(items.size() + 1);
    ABSL_RETURN_IF_ERROR(InContext(absl::StrCat(kind, " ", label), item.status()));
    items.push_back(*std::move(item));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadName(const Json& json) {
  constexpr size_t kLongest = 128;
  std::string name = json.is_string() ? json.get<std::string>() : "";
  const auto fits = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.';
  };
  if (!name.empty() && name.size() <= kLongest && std::ranges::all_of(name, fits)) return name;
  return Expected("a name of up to 128 letters, digits, '_', '-' and '.'", json);
}

absl::StatusOr<std::string> ReadExpression(const Json& json) {
  if (json.is_string()) return json.get<std::string>();
  constexpr std::string_view kWanted = "a string, or a list with a string for each line";
  if (!json.is_array()) return Expected(kWanted, json);
  std::string text;
  for (const Json& line : json) {
    if (!line.is_string()) return Expected(kWanted, line);
    absl::StrAppend(&text, line.get<std::string>(), "\n");
  }
  return text;
}

absl::StatusOr<DType> ReadDType(const Json& json) {
  const std::string name = json.is_string() ? json.get<std::string>() : "";
  if (const std::optional<DType> dtype = DTypeNamed(name)) return *dtype;
  if (const std::optional<DType> dtype = DatatypeNamed(name)) return *dtype;
  return Expected("a dtype such as float32 or FP32", json);
}

absl::StatusOr<Number> ReadNumber(const Json& json) {
  if (json.is_boolean()) return Number(json.get<bool>());
  if (json.is_number_unsigned()) return FromUnsigned(json.get<uint64_t>());
  if (json.is_number_integer()) return Number(json.get<int64_t>());
  if (json.is_number_float()) return Number(json.get<double>());
  return Expected("a number", json);
}

absl::StatusOr<Shape> ReadShape(const Json& json) {
  if (!json.is_array()) return Expected("a list of sizes", json);
  Shape shape;
  for (const Json& size : json) {
    const double value = size.is_number() ? size.get<double>() : 0.5;
    if (!Holds(DType::kInt64, value) || value < kFreeSize) {
      return Expected("a size, or -1 for any", size);
    }
    shape.push_back(static_cast<int64_t>(value));
  }
  return shape;
}

// Adds the numbers in nested lists, which must have this shape.
absl::Status Flatten(const Json& json, absl::Span<const int64_t> shape, Elements& elements) {
  if (shape.empty()) {
    ABSL_ASSIGN_OR_RETURN(const Number number, ReadNumber(json));
    return elements.Add(number);
  }
  if (!json.is_array() || std::cmp_not_equal(json.size(), shape[0])) {
    return absl::InvalidArgumentError(absl::StrCat("the lists are uneven: one should have ",
                                                   shape[0], " items, as the first beside it has"));
  }
  for (const Json& item : json) ABSL_RETURN_IF_ERROR(Flatten(item, shape.subspan(1), elements));
  return absl::OkStatus();
}

// A number or nested lists of numbers, as an unnamed constant.
absl::StatusOr<Model::Tensor> ReadValues(const Json& json, DType dtype) {
  Shape nesting;
  for (const Json* list = &json; list->is_array(); list = &list->front()) {
    nesting.push_back(static_cast<int64_t>(list->size()));
    if (list->empty()) break;
  }
  ABSL_RETURN_IF_ERROR(CheckedElementCount(nesting).status());
  Model::Tensor constant;
  constant.spec.dtype = dtype;
  ABSL_ASSIGN_OR_RETURN(constant.spec.shape, FromWireShape(dtype, nesting));
  Elements elements(RealOf(dtype));
  ABSL_RETURN_IF_ERROR(Flatten(json, nesting, elements));
  constant.data = std::move(elements).Bytes();
  return constant;
}

absl::StatusOr<Model::Tensor> ReadInput(const Json& json) {
  ABSL_RETURN_IF_ERROR(CheckKeys(json, {"name", "dtype", "shape"}));
  Model::Tensor input;
  ABSL_ASSIGN_OR_RETURN(input.name, ReadMember(json, "name", ReadName));
  ABSL_ASSIGN_OR_RETURN(input.spec.dtype, ReadMember(json, "dtype", ReadDType));
  ABSL_ASSIGN_OR_RETURN(input.spec.shape, ReadMember(json, "shape", ReadShape));
  return input;
}

absl::StatusOr<Model::Tensor> ReadConstant(const Json& json) {
  ABSL_RETURN_IF_ERROR(CheckKeys(json, {"name", "dtype", "values"}, {"shape"}));
  ABSL_ASSIGN_OR_RETURN(const DType dtype, ReadMember(json, "dtype", ReadDType));
  const auto read_values = [&](const Json& values) { return ReadValues(values, dtype); };
  ABSL_ASSIGN_OR_RETURN(Model::Tensor constant, ReadMember(json, "values", read_values));
  ABSL_ASSIGN_OR_RETURN(constant.name, ReadMember(json, "name", ReadName));
  if (!json.contains("shape")) return constant;
  ABSL_ASSIGN_OR_RETURN(Shape shape, ReadMember(json, "shape", ReadShape));
  ABSL_ASSIGN_OR_RETURN(const int64_t needed, CheckedElementCount(shape));
  if (needed != constant.spec.elements()) {
    return absl::InvalidArgumentError(absl::StrCat("the shape ", ShapeText(shape), " needs ",
                                                   needed, " values, not ",
                                                   constant.spec.elements()));
  }
  constant.spec.shape = std::move(shape);
  return constant;
}

absl::StatusOr<Model::Tensor> ReadOutput(const Json& json) {
  Model::Tensor output;
  ABSL_ASSIGN_OR_RETURN(output.name, ReadName(json));
  return output;
}

absl::StatusOr<Model> ReadModel(const Json& json, expr::Compiler& compiler) {
  ABSL_RETURN_IF_ERROR(CheckKeys(json, {"name", "expression", "inputs", "outputs"}, {"constants"}));
  Model model;
  ABSL_ASSIGN_OR_RETURN(model.name, ReadMember(json, "name", ReadName));
  ABSL_ASSIGN_OR_RETURN(model.expression, ReadMember(json, "expression", ReadExpression));
  ABSL_RETURN_IF_ERROR(ReadList(json, "input", ReadInput, model.inputs));
  ABSL_RETURN_IF_ERROR(ReadList(json, "constant", ReadConstant, model.constants));
  ABSL_RETURN_IF_ERROR(ReadList(json, "output", ReadOutput, model.outputs));
  ABSL_ASSIGN_OR_RETURN(std::vector<TensorSpec> outputs, OutputsOf(model, compiler));
  if (outputs.size() != model.outputs.size()) {
    return absl::InvalidArgumentError(absl::StrCat("outputs: the expression gives ", outputs.size(),
                                                   ", but the list names ", model.outputs.size()));
  }
  for (size_t i = 0; i < outputs.size(); ++i) model.outputs[i].spec = std::move(outputs[i]);
  return model;
}

}  // namespace

absl::StatusOr<std::vector<Model>> ReadModelFile(const std::string& path,
                                                 expr::Compiler& compiler) {
  ABSL_ASSIGN_OR_RETURN(const Json json, ReadJsonFile(path));
  ABSL_RETURN_IF_ERROR(CheckKeys(json, {"models"}));
  std::vector<Model> models;
  const auto read = [&](const Json& model) { return ReadModel(model, compiler); };
  ABSL_RETURN_IF_ERROR(ReadList(json, "model", read, models));
  return models;
}

}  // namespace lanewise::server
