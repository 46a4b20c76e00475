// The CPU pool: precompiled SIMD loops on a fixed set of threads.
#pragma once

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "kernels/backend/backend.h"

namespace lanewise::cpu {

struct Options {
  // 0 for as many as the container may use.
  int threads = 0;
  // "auto", "avx512", "avx2", "neon" or "portable". All give the same bits.
  std::string_view target = "auto";
};

// A short launch runs on the caller's thread, which is quicker than waking another. A long one is
// cut into slices for the pool, which take turns with all other work.
absl::StatusOr<std::unique_ptr<Backend>> MakeBackend(const Options& options = {});

}  // namespace lanewise::cpu
