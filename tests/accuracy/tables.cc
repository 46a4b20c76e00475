#include "tests/accuracy/tables.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace lanewise::accuracy {
namespace {

using Words = std::vector<std::string>;
// A line's text by column name.
using Fields = std::map<std::string, std::string>;

Words Split(std::string_view text) {
  return absl::StrSplit(text, absl::ByAnyChar(", \t\r"), absl::SkipEmpty());
}

bool Has(const Words& words, std::string_view word) { return std::ranges::contains(words, word); }

std::vector<Words> ReadLines(const std::string& path) {
  std::vector<Words> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    Words words = Split(line);
    if (words.empty() || line.starts_with('#') || line.starts_with("--")) continue;
    lines.push_back(std::move(words));
  }
  return lines;
}

Fields Named(const Words& names, const Words& line) {
  Fields fields;
  for (size_t i = 0; i < std::min(names.size(), line.size()); ++i) fields[names[i]] = line[i];
  return fields;
}

// CPython's numbers stand for the nearest float64; Boost's for themselves.
std::optional<Reference> Select(const Fields& fields, const Table& table, const Subject& subject) {
  const auto number = [&](const std::string& name) {
    const Real x = Real::Parse(fields.contains(name) ? fields.at(name) : name);
    return table.source == Table::Source::kBoost ? x : x.ToDouble();
  };
  const std::pair<std::string_view, std::string_view> sides = absl::StrSplit(table.columns, "->");
  const Words inputs = Split(sides.first);
  const Words outputs = Split(sides.second);
  Reference reference{
      .want = {number(outputs.at(0)), number(outputs.size() > 1 ? outputs[1] : "0")}};
  const size_t parts = PartsOf(subject.dtype);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Real x = number(inputs[i]);
    const uint64_t bits = Encode(x.ToDouble(), subject.dtype);
    if (!IsNan(x) && x != Decode(bits, subject.dtype)) return std::nullopt;
    reference.sample.at(i / parts)[i % parts] = bits;
  }
  return reference;
}

std::vector<Reference> ReadBoost(const std::string& folder, const Table& table,
                                 const Subject& subject) {
  const std::vector<Words> lines = ReadLines(absl::StrCat(folder, "/boost/", table.name, ".csv"));
  const std::pair<std::string, std::string> filter = absl::StrSplit(table.filter, '=');
  std::vector<Reference> references;
  for (size_t i = 1; i < lines.size(); ++i) {
    const Fields fields = Named(lines[0], lines[i]);
    if (!table.filter.empty() &&
        Real::Parse(fields.at(filter.first)) != Real::Parse(filter.second)) {
      continue;
    }
    if (const auto reference = Select(fields, table, subject)) references.push_back(*reference);
  }
  return references;
}

std::vector<Reference> ReadNumpy(const std::string& folder, const Table& table,
                                 const Subject& subject) {
  const auto bits = [](const std::string& hex) { return std::stoull(hex, nullptr, 16); };
  std::vector<Reference> references;
  for (const Words& line :
       ReadLines(absl::StrCat(folder, "/numpy/umath-validation-set-", table.name, ".csv"))) {
    if (line[0] != absl::StrCat("np.", NameOf(subject.dtype))) continue;
    references.push_back({.sample = {Element{bits(line.at(1))}},
                          .want = {Decode(bits(line.at(2)), subject.dtype), 0},
                          .slack = std::stod(line.at(3))});
  }
  return references;
}

std::vector<Reference> ReadCPython(const std::string& path, std::string_view header,
                                   const Table& table, const Subject& subject) {
  std::vector<Reference> references;
  for (const Words& line : ReadLines(path)) {
    if (line.at(1) != table.name || Has(Split(table.filter), line[0])) continue;
    std::optional<Reference> reference = Select(Named(Split(header), line), table, subject);
    if (!reference) continue;
    reference->slack = 1;
    reference->any_sign = {Has(line, "ignore-sign") || Has(line, "ignore-real-sign"),
                           Has(line, "ignore-imag-sign")};
    references.push_back(*reference);
  }
  return references;
}

}  // namespace

std::vector<Reference> ReadTable(const std::string& folder, const Table& table,
                                 const Subject& subject) {
  if (!IsInexact(subject.dtype)) return {};
  if (table.source == Table::Source::kBoost) return ReadBoost(folder, table, subject);
  if (table.source == Table::Source::kNumpy) return ReadNumpy(folder, table, subject);
  if (table.source == Table::Source::kCPythonMath) {
    return ReadCPython(folder + "/cpython/math_testcases.txt", "id name x -> y", table, subject);
  }
  return ReadCPython(folder + "/cpython/cmath_testcases.txt", "id name re im -> u v", table,
                     subject);
}

}  // namespace lanewise::accuracy
