// The models by name: those of the file, and the ops, whose models are made on first use.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "absl/status/statusor.h"
#include "kernels/base/mutex.h"
#include "server/inference/model.h"
#include "server/inference/statistics.h"

namespace lanewise::server {

// Thread-safe. Its entries live as long as it does.
class Catalog {
 public:
  struct Entry {
    explicit Entry(Model served) : model(std::move(served)) {}

    const Model model;
    Statistics statistics;
  };

  // A model of `published` hides an op's of the same name, so new ops break no file.
  Catalog(std::vector<Model>&& published, expr::Compiler& compiler);

  // Fails with NOT_FOUND.
  absl::StatusOr<Entry*> Find(std::string_view name, std::string_view version)
      ABSL_LOCKS_EXCLUDED(mutex_);

  // Those that have been published or found, by name.
  std::vector<Entry*> Entries() ABSL_LOCKS_EXCLUDED(mutex_);

  // The names of the published models, then the plain names of the ops.
  const std::vector<std::string>& names() const { return names_; }

 private:
  absl::StatusOr<Entry*> FindOrMake(std::string_view name) ABSL_LOCKS_EXCLUDED(mutex_);

  expr::Compiler& compiler_;
  std::vector<std::string> names_;
  Mutex mutex_;
  absl::node_hash_map<std::string, Entry> entries_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace lanewise::server
