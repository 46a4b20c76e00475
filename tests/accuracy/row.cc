#include "tests/accuracy/row.h"

#include <algorithm>

#include "absl/base/no_destructor.h"

namespace lanewise::accuracy {
namespace {

std::vector<Row>& Registry() {
  static absl::NoDestructor<std::vector<Row>> rows;
  return *rows;
}

}  // namespace

Rows::Rows(std::initializer_list<Row> rows) { Registry().insert(Registry().end(), rows); }

const std::vector<Row>& AllRows() { return Registry(); }

const Row* FindRow(std::string_view formula) {
  const auto found = std::ranges::find(AllRows(), formula, &Row::formula);
  return found == AllRows().end() ? nullptr : &*found;
}

}  // namespace lanewise::accuracy
