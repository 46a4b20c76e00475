// The kernels as a library: evaluates an expression on a back end, and waits for the result.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "kernels/backend/backend.h"
#include "kernels/expr/compiler.h"

namespace lanewise {

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

struct Evaluation {
  std::string_view expression;
  absl::Span<const NamedTensor> inputs;
  absl::Span<const expr::Signature::Scalar> scalars;
  // Whether the outputs stay where the back end computes, rather than in host memory.
  bool resident_outputs = false;
};

// A job that is ready to launch, with its outputs allocated. Waits for any compile.
absl::StatusOr<std::unique_ptr<Job>> MakeJob(expr::Compiler& compiler, Backend& backend,
                                             const Evaluation& evaluation);

absl::Status PrepareAndWait(Backend& backend, Job& job);

void LaunchAndWait(Backend& backend, std::vector<Job*> jobs);

// The outputs of a job that has run, or its failure.
absl::StatusOr<std::vector<Tensor>> OutputsOf(const Job& job);

// Makes a job, launches it and gives its outputs.
absl::StatusOr<std::vector<Tensor>> Evaluate(expr::Compiler& compiler, Backend& backend,
                                             const Evaluation& evaluation);

}  // namespace lanewise
