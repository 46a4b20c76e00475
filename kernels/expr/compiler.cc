#include "kernels/expr/compiler.h"

#include <string>
#include <utility>

#include "absl/status/status_macros.h"
#include "kernels/expr/limits.h"
#include "kernels/expr/lower.h"
#include "kernels/expr/parser.h"
#include "kernels/expr/typer.h"

namespace lanewise::expr {
namespace {

// Checked before the key is made, so that its size is bounded.
absl::Status CheckSizes(std::string_view text, const Signature& signature) {
  if (text.size() > kMaxExpressionBytes) {
    return OverLimit("the expression", kMaxExpressionBytes, "bytes");
  }
  if (signature.inputs.size() + signature.scalars.size() > kMaxInputs) {
    return OverLimit("the request", kMaxInputs, "inputs");
  }
  size_t name_bytes = 0;
  for (const Signature::Input& input : signature.inputs) name_bytes += input.name.size();
  for (const Signature::Scalar& scalar : signature.scalars) name_bytes += scalar.name.size();
  if (name_bytes > kMaxExpressionBytes) {
    return OverLimit("the length of the inputs' names", kMaxExpressionBytes, "bytes");
  }
  return absl::OkStatus();
}

std::string KeyOf(std::string_view text, const Signature& signature) {
  std::string key = absl::StrCat(text.size(), ":", text);
  for (const Signature::Input& input : signature.inputs) {
    absl::StrAppend(&key, "t", input.name.size(), ":", input.name, IndexOf(input.dtype), ".",
                    input.rank);
  }
  for (const Signature::Scalar& scalar : signature.scalars) {
    Element bits = {};
    WriteElement(DTypeOf(scalar.value), scalar.value, bits.data());
    absl::StrAppend(&key, "s", scalar.name.size(), ":", scalar.name, scalar.value.index(),
                    std::string_view(reinterpret_cast<const char*>(bits.data()), bits.size()));
  }
  return key;
}

// About the memory that it holds.
size_t BytesOf(absl::Span<const Stage> stages) {
  size_t bytes = 0;
  for (const Stage& stage : stages) {
    const Pass& pass = stage.pass;
    bytes += sizeof(Stage) + 2 * pass.code.capacity() * sizeof(Instruction) + BytesOf(stage.apart) +
             BytesOf(stage.sequels);
    for (const Load& load : pass.loads) bytes += load.views.capacity() * sizeof(NodeId);
  }
  return bytes;
}

absl::StatusOr<Program> Build(std::string_view text, const Signature& signature,
                              ScalarEvaluator evaluate) {
  const Source source(text);
  ABSL_ASSIGN_OR_RETURN(const std::vector<Term> terms, Parse(source));
  ABSL_ASSIGN_OR_RETURN(TypedExpression typed, Type(source, terms, signature, evaluate));
  Program program{.text = std::string(text),
                  .nodes = std::move(typed.nodes),
                  .input_count = signature.inputs.size()};
  ABSL_RETURN_IF_ERROR(Lower(typed.outputs, program));
  program.bytes = text.size() + program.nodes.capacity() * sizeof(Node) + BytesOf(program.stages);
  return program;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Program>> Compiler::Compile(std::string_view text,
                                                                 const Signature& signature) {
  ABSL_RETURN_IF_ERROR(CheckSizes(text, signature));
  std::string key = KeyOf(text, signature);
  {
    const Lock lock(mutex_);
    if (const auto* cached = cache_.Find(key)) return *cached;
  }
  ABSL_ASSIGN_OR_RETURN(Program built, Build(text, signature, evaluate_));
  auto program = std::make_shared<const Program>(std::move(built));
  const size_t bytes = key.size() + program->bytes;
  const Lock lock(mutex_);
  cache_.Insert(std::move(key), program, bytes);
  return program;
}

}  // namespace lanewise::expr
