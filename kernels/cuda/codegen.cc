#include "kernels/cuda/codegen.h"

#include <algorithm>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "kernels/ops/element_types.h"
#include "kernels/ops/table.h"

namespace lanewise::cuda {
namespace {

using absl::SubstituteAndAppend;
using Kind = expr::Instruction::Kind;

constexpr char kSkeleton[] = R"($0
using namespace lanewise::math;
using namespace lanewise::cuda::device;

extern "C" __global__ void __launch_bounds__(kBlockThreads) $1(const __grid_constant__ Table<$2> table) {
  const uint64* words = FindSegment<$3>(table.words);
$4}
)";

// The loads, then the code for each of a thread's elements.
constexpr char kElements[] = R"($0#pragma unroll
  for (int i = 0; i < Mine::kCount; ++i) {
$1  }
)";

constexpr char kElementwise[] = R"(  using Mine = Share<$0, $1, $2, $3>;
  const Mine share(words$4);
  if (share.IsEmpty()) return;
$5$6$7)";

constexpr char kReducing[] = R"(  struct Combine {
    Raw<$0> operator()(Raw<$0> a, Raw<$0> b) const {
      return Raw<$0>::Of(AsElement<$0>(lanewise::math::$1(a.Value(), b.Value())));
    }
  };
  Reducer<$0, $2, $3, Combine> reducer(words, words + $4, words[$5]);
  using Mine = decltype(reducer)::Mine;
#pragma unroll 1
  for (int round = 0; round < reducer.kRounds; ++round) {
  const Mine share = reducer.ShareOf(round);
$6  if (!share.IsEmpty()) {
$7  }
  reducer.Add(round, share, out$8);
  }
  reducer.Finish();
)";

std::string_view TypeName(DType dtype) { return ops::kElementTypeNames[IndexOf(dtype)]; }

bool IsChecked(const expr::Instruction& instruction) {
  return instruction.op != nullptr && !instruction.op->fault.empty();
}

// Whether it computes a half type, which then comes straight from the hardware's conversion.
bool Narrows(const expr::Instruction& instruction) {
  return (instruction.dtype == DType::kFloat16 || instruction.dtype == DType::kBFloat16) &&
         (instruction.kind == Kind::kCast ||
          (instruction.kind == Kind::kOp && !instruction.op->moves_bits &&
           instruction.Converts(instruction.dtype)));
}

// Whether it is a store that makes its NaNs canonical by itself.
bool StoresNarrowed(const expr::Pass& pass, const expr::Instruction& instruction) {
  return instruction.kind == Kind::kStore && pass.stores[instruction.index].combine == nullptr &&
         Narrows(pass.code[instruction.operands[0]]);
}

// Computed NaNs are made canonical only where their bits show: in memory, or to an op that reads
// them.
std::vector<bool> BitsAreRead(const expr::Pass& pass) {
  std::vector<bool> read(pass.code.size());
  for (const expr::Instruction& instruction : pass.code) {
    if (StoresNarrowed(pass, instruction)) continue;
    const bool reads = instruction.kind == Kind::kStore || instruction.kind == Kind::kBitcast ||
                       (instruction.kind == Kind::kOp && instruction.op->moves_bits);
    for (const int operand : instruction.operands) read[operand] = read[operand] || reads;
  }
  return read;
}

// By instruction: how many of a thread's elements in a row have the same value.
std::vector<int> RunLengths(const expr::Pass& pass, const KernelShape& shape) {
  std::vector<int> lengths;
  for (const expr::Instruction& instruction : pass.code) {
    int length = shape.vector * shape.groups;
    for (const int operand : instruction.operands) length = std::min(length, lengths[operand]);
    if (instruction.kind == Kind::kLoad && shape.access[instruction.index] != Access::kUniform) {
      length = shape.spacing[instruction.index] == Spacing::kSame ? shape.vector : 1;
    }
    lengths.push_back(length);
  }
  return lengths;
}

class Writer {
 public:
  Writer(const expr::Pass& pass, const KernelShape& shape)
      : pass_(pass),
        shape_(shape),
        layout_(pass, shape),
        bits_are_read_(BitsAreRead(pass)),
        run_lengths_(RunLengths(pass, shape)) {}

  std::string Write() && {
    for (size_t i = 0; i < pass_.code.size(); ++i) WriteInstruction(i);
    const ops::Op* combine = pass_.stores[0].combine;
    if (combine != nullptr) families_.insert(ops::FamilyOf(*combine));
    std::string includes = absl::StrCat("#include \"kernels/cuda/device/",
                                        combine == nullptr ? "move" : "reduce", ".cuh\"\n");
    for (const std::string_view family : families_) {
      SubstituteAndAppend(&includes, "#include \"kernels/math/$0.h\"\n", family);
    }
    return absl::Substitute(kSkeleton, includes, kKernelName, layout_.TableWords(), layout_.words,
                            Body(combine));
  }

 private:
  std::string Body(const ops::Op* combine) const {
    const std::string elements = absl::Substitute(kElements, before_, body_);
    const char* index = shape_.wide ? "uint64" : "uint32";
    if (combine != nullptr) {
      return absl::Substitute(kReducing, TypeName(pass_.code.back().dtype), combine->formula, index,
                              shape_.vector, layout_.blocks, layout_.stores, results_, elements,
                              pass_.code.size() - 1);
    }
    const std::string rows =
        shape_.transposed
            ? absl::Substitute(", words[$0], words[$1]", layout_.blocks, layout_.blocks + 1)
            : "";
    return absl::Substitute(kElementwise, index, shape_.vector, shape_.groups, shape_.transposed,
                            rows, results_, elements, after_);
  }

  void WriteInstruction(size_t position) {
    const expr::Instruction& instruction = pass_.code[position];
    const std::string_view type = TypeName(instruction.dtype);
    if (instruction.kind == Kind::kStore) {
      SubstituteAndAppend(&results_, "  Packet<$0, Mine> out$1;\n", type, position);
      SubstituteAndAppend(&body_, "    out$0[i] = Raw<$1>::Of(v$2);\n", position, type,
                          instruction.operands[0]);
      return WriteStore(instruction, position);
    }
    if (instruction.kind == Kind::kTake || IsChecked(instruction)) {
      SubstituteAndAppend(&body_, "    bool fault$0 = false;\n", position);
    }
    std::string value = ValueOf(instruction, position);
    if (run_lengths_[position] > 1 && !instruction.operands.empty()) {
      // The compiler would not see that formulas with branches repeat each other.
      SubstituteAndAppend(&before_, "  Raw<$0> held$1;\n", type, position);
      SubstituteAndAppend(&body_, "    if (i % $0 == 0) held$1 = Raw<$2>::Of($3);\n",
                          run_lengths_[position], position, type, value);
      value = absl::Substitute("held$0.Value()", position);
    }
    SubstituteAndAppend(&body_, "    const auto v$0 = $1;\n", position, value);
    if (instruction.can_fault) {
      SubstituteAndAppend(&body_,
                          "    if (fault$0) Pointer<int32>(words[$1])->scalars[0] = $0 + 1;\n",
                          position, layout_.fault);
    }
  }

  // The two stores that interleave come one after the other, and make one statement.
  void WriteStore(const expr::Instruction& instruction, size_t position) {
    const expr::Store& store = pass_.stores[instruction.index];
    const int word = layout_.stores + instruction.index;
    if (StoresNarrowed(pass_, instruction)) {
      after_ = absl::Substitute("  out$0.MakeNarrowedCanonical();\n$1", position, after_);
    }
    if (store.step == 1) {
      SubstituteAndAppend(&after_, "  out$0.Store(words[$1], share);\n", position, word);
    } else if (store.offset == 0) {
      SubstituteAndAppend(&after_, "  out$0.Store(words[$1], share, ", position, word);
    } else {
      SubstituteAndAppend(&after_, "out$0);\n", position);
    }
  }

  std::string ValueOf(const expr::Instruction& instruction, size_t position) {
    const std::string_view type = TypeName(instruction.dtype);
    const std::string operands =
        absl::StrJoin(instruction.operands, ", ", [&](std::string* out, int operand) {
          SubstituteAndAppend(
              out, instruction.Converts(pass_.code[operand].dtype) ? "Widen(v$0)" : "v$0", operand);
        });
    if (instruction.kind == Kind::kLoad) return LoadOf(instruction);
    if (instruction.kind == Kind::kConstant) {
      return absl::Substitute("Constant<$0>(words + $1)", type,
                              layout_.constants[instruction.index]);
    }
    if (instruction.kind == Kind::kBitcast) {
      return absl::Substitute("Reinterpret<$0, $1>($2)", type,
                              TypeName(pass_.code[instruction.operands[0]].dtype), operands);
    }
    if (instruction.kind == Kind::kTake) {
      return absl::Substitute("lanewise::cuda::device::Take<$0>(words + $1, fault$2, $3)", type,
                              layout_.tables + 2 * instruction.index, position, operands);
    }
    const bool is_cast = instruction.kind == Kind::kCast;
    if (!is_cast) families_.insert(ops::FamilyOf(*instruction.op));
    std::string value =
        is_cast ? absl::Substitute("Convert<$0>($1)", type, operands)
                : absl::Substitute("lanewise::math::$0($1)", instruction.op->formula, operands);
    if (!is_cast && BindsLast(instruction)) {
      value = absl::Substitute("lanewise::math::$0(v$1)(v$2)", instruction.op->formula,
                               instruction.operands[1], instruction.operands[0]);
    }
    if (IsChecked(instruction)) value = absl::Substitute("Unchecked($0, fault$1)", value, position);
    value = absl::Substitute(
        instruction.Converts(instruction.dtype) ? "Narrow<$0>($1)" : "AsElement<$0>($1)", type,
        value);
    const bool computes = is_cast || !instruction.op->moves_bits;
    if (!computes || !bits_are_read_[position]) return value;
    return absl::Substitute(Narrows(instruction) ? "CanonicalOfNarrowed($0)" : "Canonical($0)",
                            value);
  }

  // The compiler then does the work on the last operand once for a thread. That pays for the
  // narrowest types, of which a thread has many, and which memory does not hold back.
  bool BindsLast(const expr::Instruction& instruction) const {
    return instruction.op->binds_last.Contains(instruction.compute) &&
           SizeOf(instruction.compute) <= 2 && run_lengths_[instruction.operands[1]] > 1;
  }

  // Reads the load before the loop, and gives its element inside it.
  std::string LoadOf(const expr::Instruction& instruction) {
    const int load = instruction.index;
    const int word = layout_.loads[load];
    const std::string_view type = TypeName(instruction.dtype);
    const std::string view = absl::Substitute("words + $0, words + $1", layout_.sizes, word + 1);
    if (pass_.loads[load].is_index) {
      return absl::Substitute("Lane<int64>(words[$0] + OffsetOf<$1>(share.Clamped(i), $2))", word,
                              shape_.rank, view);
    }
    if (shape_.access[load] == Access::kUniform) {
      SubstituteAndAppend(&before_, "  const Raw<$0> in$1 = *Pointer<$0>(words[$2]);\n", type, load,
                          word);
      return absl::Substitute("in$0.Value()", load);
    }
    SubstituteAndAppend(&before_, "  Packet<$0, Mine> in$1;\n", type, load);
    if (shape_.access[load] == Access::kDense) {
      SubstituteAndAppend(&before_, "  in$0.LoadDense(words[$1], share);\n", load, word);
    } else {
      SubstituteAndAppend(&before_, "  in$0.LoadStrided<$1, Spacing{$2}>(words[$3], share, $4);\n",
                          load, shape_.rank, static_cast<int>(shape_.spacing[load]), word, view);
    }
    return absl::Substitute("in$0[i].Value()", load);
  }

  const expr::Pass& pass_;
  const KernelShape& shape_;
  const SegmentLayout layout_;
  const std::vector<bool> bits_are_read_;
  const std::vector<int> run_lengths_;
  std::set<std::string_view> families_ = {"convert"};  // Only their headers are compiled.
  std::string results_;
  std::string before_;
  std::string body_;
  std::string after_;
};

}  // namespace

std::string KernelSource(const expr::Pass& pass, const KernelShape& shape) {
  return Writer(pass, shape).Write();
}

std::string LookupSource() {
  return absl::Substitute(R"(#include "kernels/cuda/device/lookup.cuh"
using namespace lanewise::cuda::device;

extern "C" __global__ void __launch_bounds__(kLookupThreads) $0(
    uint4* table, const uint4* in, uint4* out, uint64 count, uint32 counter) {
  LookUp(table, in, out, count, counter);
}
)",
                          kKernelName);
}

}  // namespace lanewise::cuda
