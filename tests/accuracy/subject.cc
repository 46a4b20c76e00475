#include "tests/accuracy/subject.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "absl/strings/str_cat.h"

namespace lanewise::accuracy {
namespace {

// Elements as a loop reads and writes them.
class Column {
 public:
  Column(DType dtype, size_t count)
      : parts_(PartsOf(dtype)), part_size_(SizeOf(dtype) / parts_), bytes_(count * SizeOf(dtype)) {}

  std::byte* data() { return bytes_.data(); }

  void Set(size_t index, const Element& element) {
    for (size_t p = 0; p < parts_; ++p) std::memcpy(At(index, p), &element[p], part_size_);
  }

  Element Get(size_t index) {
    Element element = {};
    for (size_t p = 0; p < parts_; ++p) std::memcpy(&element[p], At(index, p), part_size_);
    return element;
  }

 private:
  std::byte* At(size_t index, size_t part) { return &bytes_[(index * parts_ + part) * part_size_]; }

  size_t parts_;
  size_t part_size_;
  std::vector<std::byte> bytes_;
};

// One call on the `chosen` samples, the last of which also fills the tail.
void RunCall(const Subject& subject, cpu::Loop loop, absl::Span<const Sample> samples,
             absl::Span<const size_t> chosen, Outputs& outputs) {
  const size_t padded = chosen.size() + cpu::kMaxLanes;
  std::vector<Column> columns;
  columns.reserve(ops::kMaxOperands);
  std::array<cpu::Operand, ops::kMaxOperands> values;
  std::vector<const cpu::Operand*> operands;
  for (size_t k = 0; k < subject.op.arity(); ++k) {
    Column& column = columns.emplace_back(subject.OperandType(k), padded);
    for (size_t i = 0; i < padded; ++i) {
      column.Set(i, samples[chosen[std::min(i, chosen.size() - 1)]][k]);
    }
    values[k] = {.data = column.data(), .uniform = subject.IsUniform(k)};
    operands.push_back(&values[k]);
  }
  Column out(subject.ResultType(), padded);
  outputs.fault |= loop(operands.data(), out.data(), chosen.size());
  for (size_t i = 0; i < chosen.size(); ++i) outputs.elements[chosen[i]] = out.Get(i);
}

}  // namespace

Outputs Subject::Run(const cpu::Target& target, absl::Span<const Sample> samples) const {
  std::map<Sample, std::vector<size_t>> calls;
  for (size_t i = 0; i < samples.size(); ++i) {
    Sample uniforms = {};
    for (size_t k = 0; k < op.arity(); ++k) {
      if (IsUniform(k)) uniforms[k] = samples[i][k];
    }
    calls[uniforms].push_back(i);
  }
  Outputs outputs{.elements = std::vector<Element>(samples.size())};
  for (const auto& [uniforms, chosen] : calls) {
    RunCall(*this, target.OpLoop(op, dtype), samples, chosen, outputs);
  }
  return outputs;
}

std::string Subject::Describe(const Sample& sample) const {
  std::string text = absl::StrCat(op.formula, "<", NameOf(dtype), ">(");
  for (size_t k = 0; k < op.arity(); ++k) {
    absl::StrAppend(&text, k == 0 ? "" : ", ", accuracy::Describe(sample[k], OperandType(k)));
  }
  return text + ")";
}

std::vector<Subject> SubjectsOf(const ops::Op& op, const Row& row) {
  std::vector<Subject> subjects;
  for (const DTypeInfo& info : kDTypes) {
    if (FastestTarget().OpLoop(op, info.dtype) != nullptr) {
      subjects.push_back({op, row, info.dtype});
    }
  }
  return subjects;
}

}  // namespace lanewise::accuracy
