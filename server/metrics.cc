#include "server/metrics.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string_view>
#include <vector>

#include "prometheus/text_serializer.h"
#include "server/engine.h"

namespace lanewise::server {
namespace {

std::vector<double> Geometric(double first, double ratio, int count) {
  std::vector<double> bounds = {first};
  while (std::ssize(bounds) < count) bounds.push_back(bounds.back() * ratio);
  return bounds;
}

// Values that are read for each scrape. A name that ends in _total is a counter's.
struct Readings {
  void Add(std::string_view name, const char* help, double value,
           std::vector<prometheus::ClientMetric::Label> labels = {}) {
    auto family = std::ranges::find(families, name, &prometheus::MetricFamily::name);
    if (family == families.end()) {
      using prometheus::MetricType;
      family = families.insert(
          family, {std::string(name), help,
                   name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge});
    }
    prometheus::ClientMetric& metric = family->metric.emplace_back();
    metric.label = std::move(labels);
    metric.counter.value = metric.gauge.value = value;
  }

  void AddCache(const char* name, const CacheCounts& counts) {
    Add("lanewise_cache_entries", "What a cache holds.", counts.entries, {{"cache", name}});
    Add("lanewise_cache_hits_total", "Look-ups that found.", counts.hits, {{"cache", name}});
    Add("lanewise_cache_misses_total", "Look-ups that did not.", counts.misses, {{"cache", name}});
  }

  std::vector<prometheus::MetricFamily> families;
};

void ReadMemory(const Engine& engine, Readings& readings) {
  readings.Add("lanewise_memory_in_use_bytes", "Inputs, outputs, kept tensors and unsent replies.",
               engine.memory.used());
  readings.Add("lanewise_memory_limit_bytes", "The limit on those.", engine.memory.limit());
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  readings.Add("process_resident_memory_bytes", "Resident memory.", pages * getpagesize());
  readings.AddCache("programs", engine.compiler.counts());
}

void ReadGpus(const Placement& placement, Readings& readings) {
  uint64_t fallbacks = 0;
  int index = 0;
  for (const std::unique_ptr<DeviceQueue>& queue : placement.gpus()) {
    const Usage usage = queue->backend().usage();
    const prometheus::ClientMetric::Label gpu = {"gpu", std::to_string(index)};
    readings.Add("lanewise_gpu_up", "0 once the GPU is lost.", queue->health().ok(), {gpu});
    readings.Add("lanewise_gpu_memory_in_use_bytes", "Tensors in the GPU's memory.",
                 usage.resident_bytes, {gpu});
    readings.Add("lanewise_gpu_memory_limit_bytes", "The limit on those.", usage.resident_limit,
                 {gpu});
    if (index++ == 0) readings.AddCache("kernels", usage.kernels);
    fallbacks += queue->fallbacks();
  }
  readings.Add("lanewise_gpus", "GPUs that work.", placement.WorkingGpus());
  readings.Add("lanewise_gpu_fallbacks_total", "Jobs that a GPU failed, and the CPU then ran.",
               fallbacks);
}

}  // namespace

Metrics::Metrics() {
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

std::string Metrics::Text(const Engine& engine) const {
  Readings readings{registry_.Collect()};
  for (size_t code = 0; code < calls_.size(); ++code) {
    const prometheus::ClientMetric::Label status = {
        "status", absl::StatusCodeToString(static_cast<absl::StatusCode>(code))};
    readings.Add("lanewise_calls_total", "Finished calls.", calls_[code], {status});
    readings.Add("lanewise_requests_total", "Finished requests, in batches and on streams too.",
                 requests_[code], {status});
  }
  readings.Add("lanewise_received_bytes_total", "Of messages read.", received_bytes);
  readings.Add("lanewise_sent_bytes_total", "Of messages sent.", sent_bytes);
  readings.Add("lanewise_calls_started_total", "Calls that have begun.", calls_started);
  readings.Add("lanewise_calls_in_flight", "Open calls, streams too.", calls_in_flight);
  readings.Add("lanewise_streams_open", "Open calls of EvaluateStream.", streams_open);
  const Gate::Counts reads = engine.gate.counts();
  readings.Add("lanewise_reads_in_progress", "Read slots that are taken.", reads.taken);
  readings.Add("lanewise_reads_waiting", "Calls that wait for a read slot.", reads.waiting);
  ReadMemory(engine, readings);
  ReadGpus(engine.placement, readings);
  return prometheus::TextSerializer().Serialize(readings.families);
}

}  // namespace lanewise::server
