// Measures what batching gains for small GPU requests, at the batcher: no gRPC is involved.
#include <atomic>
#include <iostream>
#include <latch>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "kernels/backend/evaluate.h"
#include "kernels/cpu/scalar.h"
#include "kernels/cuda/backend.h"
#include "server/device_queue.h"

namespace lanewise::server {
namespace {

constexpr int kRequests = 50'000;
constexpr int kElements = 256;

struct Tally {
  std::latch finished{kRequests};
  std::atomic<int> failures = 0;
};

struct Counted : Task {
  void Finish(const Execution& /*execution*/) override {
    if (!job.status.ok()) ++tally->failures;
    tally->finished.count_down();
  }

  Tally* tally = nullptr;
};

double RequestsPerSecond(size_t max_batch) {
  DeviceQueue queue(std::move(cuda::MakeBackends().value().front()), max_batch);
  expr::Compiler compiler(cpu::EvaluateScalar);
  const Interest interest;
  Tally tally;
  std::vector<std::vector<std::unique_ptr<Task>>> requests(kRequests);
  for (auto& request : requests) {
    const Buffer buffer = queue.backend().AllocateHost(kElements * sizeof(float)).value();
    std::fill_n(reinterpret_cast<float*>(buffer.data()), kElements, 2.5F);
    const NamedTensor input{"x", {{DType::kFloat32, {kElements}}, buffer}};
    auto task = std::make_unique<Counted>();
    task->job = *MakeJob(compiler, queue.backend(), {"digamma(x)", {&input, 1}}).value();
    task->interest = &interest;
    task->tally = &tally;
    request.push_back(std::move(task));
  }
  const absl::Time start = absl::Now();
  for (auto& request : requests) queue.Submit(std::move(request));
  tally.finished.wait();
  return tally.failures == 0 ? kRequests / absl::ToDoubleSeconds(absl::Now() - start) : 0;
}

}  // namespace
}  // namespace lanewise::server

int main() {
  const double off = lanewise::server::RequestsPerSecond(1);
  const double on = lanewise::server::RequestsPerSecond(128);
  std::cout << absl::StrFormat(
      "1 KiB GPU requests a second: %.0f with batching, %.0f without: %.1fx\n", on, off, on / off);
  return on > 0 && off > 0 ? 0 : 1;
}
