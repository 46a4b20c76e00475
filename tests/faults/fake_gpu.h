// A GPU that fails on demand. It computes with the CPU's loops, and its memory is the host's.
#pragma once

#include <atomic>
#include <memory>

#include "kernels/backend/backend.h"

namespace lanewise::test {

struct Faults {
  std::atomic<bool> compile = false;
  // Launches write nonsense, and from then on every call fails.
  std::atomic<bool> fatal = false;
};

// `faults` outlives it.
std::unique_ptr<Backend> MakeFakeGpu(const Faults& faults, size_t memory_limit);

}  // namespace lanewise::test
