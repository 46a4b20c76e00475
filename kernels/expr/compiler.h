// Compiles expressions, and remembers the latest.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "kernels/base/lru_cache.h"
#include "kernels/base/mutex.h"
#include "kernels/expr/program.h"
#include "kernels/expr/signature.h"
#include "kernels/expr/value.h"

namespace lanewise::expr {

// Thread-safe.
class Compiler {
 public:
  static constexpr size_t kDefaultCacheBytes = 16 << 20;

  // `evaluate` folds literals; cpu::EvaluateScalar is one.
  explicit Compiler(ScalarEvaluator evaluate, size_t cache_bytes = kDefaultCacheBytes)
      : evaluate_(evaluate), cache_(cache_bytes) {}

  // Fails with INVALID_ARGUMENT, which gives the position and the cause, or RESOURCE_EXHAUSTED.
  absl::StatusOr<std::shared_ptr<const Program>> Compile(std::string_view text,
                                                         const Signature& signature)
      ABSL_LOCKS_EXCLUDED(mutex_);

  CacheCounts counts() ABSL_LOCKS_EXCLUDED(mutex_) {
    const Lock lock(mutex_);
    return cache_.counts();
  }

 private:
  const ScalarEvaluator evaluate_;
  Mutex mutex_;
  LruCache<std::shared_ptr<const Program>> cache_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace lanewise::expr
