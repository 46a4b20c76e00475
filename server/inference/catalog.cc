#include "server/inference/catalog.h"

#include <algorithm>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "kernels/expr/source.h"
#include "kernels/tensor/text.h"
#include "server/inference/op_model.h"

namespace lanewise::server {

Catalog::Catalog(std::vector<Model>&& published, expr::Compiler& compiler) : compiler_(compiler) {
  for (Model& model : published) {
    const std::string& name = names_.emplace_back(model.name);
    entries_.try_emplace(name, std::move(model));
  }
  for (const auto& [name, function] : ops::AllFunctions()) {
    if (!entries_.contains(name)) names_.emplace_back(name);
  }
}

absl::StatusOr<Catalog::Entry*> Catalog::FindOrMake(std::string_view name) {
  {
    const Lock lock(mutex_);
    if (const auto found = entries_.find(name); found != entries_.end()) return &found->second;
  }
  ABSL_ASSIGN_OR_RETURN(std::optional<Model> model, OpModel(name, compiler_));
  if (!model) {
    const std::vector<std::string_view> known(names_.begin(), names_.end());
    return absl::NotFoundError(
        "there is no such model; an op goes by its name, or by one such as 'digamma_float64'" +
        expr::Suggestion(name, known));
  }
  const Lock lock(mutex_);
  return &entries_.try_emplace(name, *std::move(model)).first->second;
}

absl::StatusOr<Catalog::Entry*> Catalog::Find(std::string_view name, std::string_view version) {
  absl::StatusOr<Entry*> entry = FindOrMake(name);
  if (entry.ok() && !version.empty() && version != kModelVersion) {
    entry = absl::NotFoundError(
        absl::StrCat("there is no version ", Quoted(version), ", only ", kModelVersion));
  }
  ABSL_RETURN_IF_ERROR(InModel(name, entry.status()));
  return entry;
}

std::vector<Catalog::Entry*> Catalog::Entries() {
  std::vector<Entry*> all;
  const Lock lock(mutex_);
  all.reserve(entries_.size());
  for (auto& [name, entry] : entries_) all.push_back(&entry);
  std::ranges::sort(all, [](Entry* a, Entry* b) { return a->model.name < b->model.name; });
  return all;
}

}  // namespace lanewise::server
