// Holds every op to its error bound, and every CPU target to the same bits. row.h says how to add
// an op; --gtest_filter='*/Digamma' tests one. The environment may set:
//
//   LANEWISE_ACCURACY_SAMPLES     A factor on the number of samples.
//   LANEWISE_ACCURACY_REPORT      A file for the worst errors, as tab-separated values.
//   LANEWISE_ACCURACY_EXHAUSTIVE  N adds a sweep of every Nth float32 for ops of one operand.
//   LANEWISE_REFERENCE_DIR        The folder of the public reference tables.
#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <numeric>
#include <random>
#include <ranges>
#include <span>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "kernels/ops/table.h"
#include "tests/accuracy/exhaustive.h"
#include "tests/accuracy/judge.h"
#include "tests/accuracy/samples.h"
#include "tests/accuracy/tables.h"

namespace lanewise::accuracy {
namespace {

std::string Setting(const char* name, const char* fallback = "") {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? fallback : value;
}

std::ofstream OpenReport() {
  std::ofstream report(Setting("LANEWISE_ACCURACY_REPORT"));
  report << "formula\tdtype\tmethod\tsamples\tworst_ulp\tshare_of_bound\tworst_call\n";
  return report;
}

void Conclude(const Subject& subject, std::string_view method, const Tally& tally) {
  EXPECT_TRUE(tally.failures.empty()) << absl::StrJoin(tally.failures, "\n");
  static std::ofstream report = OpenReport();
  report << absl::StrFormat("%s\t%s\t%s\t%d\t%.3f\t%.3f\t%s\n", subject.op.formula,
                            NameOf(subject.dtype), method, tally.count, tally.worst_error,
                            tally.worst_share, tally.worst_call)
         << std::flush;
}

bool HasOracle(const Subject& subject) {
  if (!IsInexact(subject.dtype)) return static_cast<bool>(subject.row.integer);
  return PartsOf(subject.dtype) == 2 ? static_cast<bool>(subject.row.complex)
                                     : static_cast<bool>(subject.row.real);
}

void ExpectFault(const Subject& subject, const Sample& sample) {
  for (const cpu::Target& target : cpu::Target::Supported()) {
    EXPECT_TRUE(subject.Run(target, {sample}).fault)
        << subject.Describe(sample) << " finds no fault on " << target.name();
  }
}

// Runs the samples in the given `order` on every target.
void ExpectSameBits(const Subject& subject, const std::vector<Sample>& samples,
                    const std::vector<Element>& results, const std::vector<size_t>& order) {
  std::vector<Sample> arranged;
  arranged.reserve(order.size());
  for (const size_t i : order) arranged.push_back(samples[i]);
  for (const cpu::Target& target : cpu::Target::Supported()) {
    const Outputs outputs = subject.Run(target, arranged);
    EXPECT_FALSE(outputs.fault) << NameOf(subject.dtype) << " on " << target.name();
    for (size_t i = 0; i < order.size(); ++i) {
      ASSERT_EQ(outputs.elements[i], results[order[i]])
          << subject.Describe(arranged[i]) << " on " << target.name() << " is "
          << Describe(outputs.elements[i], subject.ResultType()) << ", and elsewhere "
          << Describe(results[order[i]], subject.ResultType());
    }
  }
}

struct Suspect {
  double share = 0;
  Sample sample = {};
};

// Gives the worst of the samples.
Suspect JudgeAll(const Subject& subject, std::span<const Sample> samples,
                 std::span<const Element> results, Tally& tally) {
  Suspect worst;
  for (size_t i = 0; i < samples.size() && !tally.HasSeenEnough(); ++i) {
    const Verdict verdict = Judge(subject, samples[i], results[i]);
    tally.Add(subject, samples[i], results[i], verdict);
    if (verdict.share() > worst.share) worst = {verdict.share(), samples[i]};
  }
  return worst;
}

// The largest errors take a rare run of roundings in a small region, which a sweep only brushes.
// So this searches around the suspects, and goes on with the worse half of them.
void Pursue(const Subject& subject, std::vector<Suspect> suspects, size_t count, Tally& tally) {
  std::erase_if(suspects, [](const Suspect& suspect) { return suspect.share == 0; });
  for (; !suspects.empty(); suspects.resize(suspects.size() / 2)) {
    for (Suspect& suspect : suspects) {
      std::vector<Sample> near =
          DrawNeighbours(subject, suspect.sample, count / suspects.size(), /*seed=*/tally.count);
      std::erase_if(near, [&](const Sample& sample) { return MustFault(subject, sample); });
      const Suspect found =
          JudgeAll(subject, near, subject.Run(FastestTarget(), near).elements, tally);
      if (found.share > suspect.share) suspect = found;
    }
    std::ranges::sort(suspects, std::greater(), &Suspect::share);
  }
}

void TestSamples(const Subject& subject) {
  ASSERT_TRUE(HasOracle(subject)) << "the row has no oracle for " << NameOf(subject.dtype);
  const double factor = std::stod(Setting("LANEWISE_ACCURACY_SAMPLES", "1"));
  std::vector<Sample> samples;
  for (const Sample& sample : DrawSamples(subject, subject.row.samples * factor)) {
    if (MustFault(subject, sample)) {
      ExpectFault(subject, sample);
    } else {
      samples.push_back(sample);
    }
  }
  const std::vector<Element> results = subject.Run(FastestTarget(), samples).elements;
  Tally tally;
  std::vector<Suspect> suspects;
  const size_t stretch = samples.size() / 8 + 1;
  for (const auto [some, theirs] : std::views::zip(samples | std::views::chunk(stretch),
                                                   results | std::views::chunk(stretch))) {
    suspects.push_back(JudgeAll(subject, some, theirs, tally));
  }
  if (subject.op.ulp > 0.5) Pursue(subject, suspects, stretch, tally);
  Conclude(subject, "sampled", tally);

  std::vector<size_t> order(samples.size());
  std::ranges::iota(order, 0);
  ExpectSameBits(subject, samples, results, order);
  std::ranges::shuffle(order, std::mt19937_64());
  ExpectSameBits(subject, samples, results, order);
}

void TestReference(const Subject& subject, Reference reference, Tally& tally) {
  const Element got = subject.Run(FastestTarget(), {reference.sample}).elements[0];
  for (size_t part = 0; part < 2; ++part) {
    Real& want = part == 0 ? reference.want.re : reference.want.im;
    if (reference.any_sign[part]) want = CopySign(want, Decode(got[part], subject.ResultType()));
  }
  tally.Add(subject, reference.sample, got,
            JudgeAgainst(subject, reference.sample, got, reference.want, reference.slack));
}

const ops::Op* FindOp(std::string_view formula) {
  const auto found = std::ranges::find(ops::AllOps(), formula, &ops::Op::formula);
  return found == ops::AllOps().end() ? nullptr : &*found;
}

TEST(RowsTest, EveryOpHasOneRow) {
  for (const ops::Op& op : ops::AllOps()) {
    if (op.builtin != ops::Builtin::kNone) continue;
    EXPECT_EQ(std::ranges::count(AllRows(), op.formula, &Row::formula), 1) << op.formula;
  }
}

TEST(RowsTest, EveryRowHasAnOp) {
  for (const Row& row : AllRows()) EXPECT_NE(FindOp(row.formula), nullptr) << row.formula;
}

void ExpectPolygammaToGiveTheBitsOf(std::string_view formula, int order) {
  for (const Subject& subject : SubjectsOf(*FindOp(formula), *FindRow(formula))) {
    std::vector<Sample> samples = DrawSamples(subject, 1000);
    const Outputs want = subject.Run(FastestTarget(), samples);
    for (Sample& sample : samples) sample = {Element{Encode(order, subject.dtype)}, sample[0]};
    const Subject polygamma = {*FindOp("Polygamma"), *FindRow("Polygamma"), subject.dtype};
    EXPECT_EQ(polygamma.Run(FastestTarget(), samples).elements, want.elements) << formula;
  }
}

TEST(PolygammaTest, LowOrdersAreDigammaAndTrigamma) {
  ExpectPolygammaToGiveTheBitsOf("Digamma", 0);
  ExpectPolygammaToGiveTheBitsOf("Trigamma", 1);
}

class OpTest : public testing::TestWithParam<std::string> {
 protected:
  const ops::Op& op() const { return *FindOp(GetParam()); }
  const Row& row() const { return *FindRow(GetParam()); }
};

template <class Predicate>
auto FormulasWhere(Predicate predicate) {
  std::vector<std::string> formulas;
  for (const ops::Op& op : ops::AllOps()) {
    const Row* row = FindRow(op.formula);
    if (row != nullptr && predicate(op, *row)) formulas.emplace_back(op.formula);
  }
  return testing::ValuesIn(formulas);
}

std::string FormulaName(const testing::TestParamInfo<std::string>& info) { return info.param; }

using SampledTest = OpTest;
TEST_P(SampledTest, KeepsItsBoundWithTheSameBits) {
  for (const Subject& subject : SubjectsOf(op(), row())) TestSamples(subject);
}
bool Always(const ops::Op& /*op*/, const Row& /*row*/) { return true; }
INSTANTIATE_TEST_SUITE_P(, SampledTest, FormulasWhere(Always), FormulaName);

using TableTest = OpTest;
TEST_P(TableTest, AgreesWithPublicTables) {
  const std::string folder = Setting("LANEWISE_REFERENCE_DIR");
  if (folder.empty()) GTEST_SKIP() << "LANEWISE_REFERENCE_DIR is not set";
  std::vector<size_t> lines(row().tables.size());
  for (const Subject& subject : SubjectsOf(op(), row())) {
    Tally tally;
    for (size_t i = 0; i < lines.size(); ++i) {
      for (const Reference& reference : ReadTable(folder, row().tables[i], subject)) {
        if (!tally.HasSeenEnough()) TestReference(subject, reference, tally);
        ++lines[i];
      }
    }
    if (tally.count > 0) Conclude(subject, "tables", tally);
  }
  for (size_t i = 0; i < lines.size(); ++i) EXPECT_GT(lines[i], 0) << row().tables[i].name;
}
bool HasTables(const ops::Op& /*op*/, const Row& row) { return !row.tables.empty(); }
INSTANTIATE_TEST_SUITE_P(, TableTest, FormulasWhere(HasTables), FormulaName);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(TableTest);

uint64_t Stride() { return std::stoull(Setting("LANEWISE_ACCURACY_EXHAUSTIVE", "0")); }

using ExhaustiveTest = OpTest;
TEST_P(ExhaustiveTest, KeepsItsBoundOnEveryFloat32) {
  const Sweep sweep = SweepExhaustively(op(), row(), Stride());
  const bool complete = Stride() == 1 && sweep.passed_over == 0;
  Conclude({op(), row(), DType::kFloat32}, complete ? "exhaustive" : "swept", sweep.tally);
  std::cout << sweep.tally.worst_error << " ULP at " << sweep.tally.worst_call << "; "
            << sweep.passed_over << " suspects passed over\n";
}
bool IsSwept(const ops::Op& op, const Row& /*row*/) {
  return Stride() > 0 && CanSweepExhaustively(op);
}
INSTANTIATE_TEST_SUITE_P(, ExhaustiveTest, FormulasWhere(IsSwept), FormulaName);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(ExhaustiveTest);

}  // namespace
}  // namespace lanewise::accuracy
