// A server's engine in this process, whose launches run one at a time and only when told to. So the
// choices alone decide the order of events.
#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "kernels/backend/backend.h"
#include "lanewise/v1/tensor_service.pb.h"
#include "server/engine.h"
#include "tests/faults/fake_gpu.h"
#include "tests/fuzz/choices.h"

namespace lanewise::fuzz {

// Whether it takes too long or too much memory to run in a fuzzer.
bool IsTooLarge(const expr::Plan& plan);

// The request's plan and buffers, with `fill` in every byte of the outputs. CANCELLED if it
// IsTooLarge.
absl::StatusOr<Job> JobOf(const v1::EvaluateRequest& request, std::byte fill = {});

// What the request gives when it runs whole and alone on the CPU.
absl::StatusOr<std::vector<Tensor>> Reference(const v1::EvaluateRequest& request);

std::string_view BytesIn(const Tensor& tensor);

// Checks outputs in any of the wire's forms.
void CheckOutputs(const v1::EvaluateResponse& response, const std::vector<Tensor>& expected);

class Rig {
 public:
  // One with a GPU that works, or with none. It is valid until the next call.
  static Rig& Any(Choices& choices);

  explicit Rig(bool with_gpu);

  const server::Engine& engine() const { return engine_; }
  test::Faults& faults() { return faults_; }

  // Runs one of the launches that wait; false if there is none. Jobs that are too large end as
  // CANCELLED.
  bool Step(Choices& choices);

  // Checks a failure of something whose reference gives `expected`.
  void CheckFailure(const absl::Status& failure, const absl::Status& expected) const;

  // Checks that no launch waits and no memory is held.
  void CheckIdle() const;

 private:
  class SteppedBackend;
  struct Launch {
    Backend* backend;
    std::vector<Job*> jobs;
    Backend::Finished finished;
  };

  std::vector<std::unique_ptr<Backend>> MakeBackends(bool with_gpu);

  const server::Limits limits_{5 << 20, absl::InfiniteDuration()};
  const server::Tokens tokens_{false};
  server::Gate gate_{{}};
  expr::Compiler compiler_;
  MemoryBudget memory_{limits_.memory_bytes};
  server::Watchdog watchdog_{absl::InfiniteDuration()};
  server::Metrics metrics_;
  test::Faults faults_;
  std::vector<Launch> launches_;
  const server::Placement placement_;
  const server::Health health_{placement_};
  ThreadPool intake_{"unused", 0};
  const server::Engine engine_{limits_, health_,    tokens_,   gate_,    compiler_,
                               memory_, placement_, watchdog_, metrics_, intake_};
};

}  // namespace lanewise::fuzz
