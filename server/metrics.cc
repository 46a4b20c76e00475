#include "server/metrics.h"

#include <vector>

#include "prometheus/text_serializer.h"

namespace lanewise::server {
namespace {

std::vector<double> Geometric(double first, double ratio, int count) {
  std::vector<double> bounds = {first};
  while (std::ssize(bounds) < count) bounds.push_back(bounds.back() * ratio);
  return bounds;
}

}  // namespace

Metrics::Metrics(const MemoryBudget& memory)
    : memory_(memory),
      memory_in_use_(&prometheus::BuildGauge()
                          .Name("lanewise_memory_in_use_bytes")
                          .Help("Inputs, outputs and unsent replies.")
                          .Register(registry_)
                          .Add({})) {
  auto& calls = prometheus::BuildCounter()
                    .Name("lanewise_calls_total")
                    .Help("Finished calls, by status.")
                    .Register(registry_);
  for (size_t code = 0; code < calls_.size(); ++code) {
    calls_[code] =
        &calls.Add({{"status", absl::StatusCodeToString(static_cast<absl::StatusCode>(code))}});
  }
  const auto family = [&](const char* name, const char* help) {
    return &prometheus::BuildHistogram().Name(name).Help(help).Register(registry_);
  };
  auto* sizes = family("lanewise_batch_size", "For each request, the requests in its launch.");
  auto* queue = family("lanewise_queue_seconds", "From a request being ready to its launch.");
  auto* compute = family("lanewise_compute_seconds", "For each request, how long its launch took.");
  const std::vector<double> seconds = Geometric(1e-6, 4, 12);
  for (size_t i = 0; i < devices_.size(); ++i) {
    const prometheus::Labels labels = {{"device", i == 0 ? "cpu" : "cuda"}};
    devices_[i] = {&sizes->Add(labels, Geometric(1, 2, 8)), &queue->Add(labels, seconds),
                   &compute->Add(labels, seconds)};
  }
}

void Metrics::Observe(const Execution& execution) {
  const ByDevice& device = devices_[execution.device == DeviceKind::kCpu ? 0 : 1];
  device.batch_size->Observe(static_cast<double>(execution.batch_size));
  device.queue_seconds->Observe(absl::ToDoubleSeconds(execution.queue_time));
  device.compute_seconds->Observe(absl::ToDoubleSeconds(execution.compute_time));
}

std::string Metrics::Text() {
  memory_in_use_->Set(static_cast<double>(memory_.used()));
  return prometheus::TextSerializer().Serialize(registry_.Collect());
}

}  // namespace lanewise::server
