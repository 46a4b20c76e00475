#include "client/cli/load/report.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "absl/strings/str_format.h"
#include "nlohmann/json.hpp"

namespace lanewise::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array<std::pair<std::string_view, double>, 5> kPercentiles = {
    {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"p999", 99.9}, {"max", 100}}};

double PerSecond(uint64_t count, const Tally& tally) {
  return tally.seconds > 0 ? static_cast<double>(count) / tally.seconds : 0;
}

uint64_t Requests(const Tally& tally) {
  return tally.latency_nanos.count() + tally.Errors() - tally.mismatches;
}

Json Summary(const Histogram& histogram, double unit) {
  Json summary = {{"mean", histogram.Mean() / unit}};
  for (const auto& [name, percent] : kPercentiles) {
    summary[name] = static_cast<double>(histogram.Percentile(percent)) / unit;
  }
  return summary;
}

std::string SummaryLine(const Histogram& histogram, double unit) {
  std::string line = absl::StrFormat("mean %.1f", histogram.Mean() / unit);
  for (const auto& [name, percent] : kPercentiles) {
    absl::StrAppendFormat(&line, "  %s %.0f", name,
                          static_cast<double>(histogram.Percentile(percent)) / unit);
  }
  return line;
}

std::string LoadLine(const LoadOptions& options) {
  return absl::StrFormat(
      "%s, %s%d in flight on %d connection%s", options.mode,
      options.rate > 0 ? absl::StrFormat("%g a second, up to ", options.rate) : "",
      options.concurrency, options.connections, options.connections == 1 ? "" : "s");
}

std::string StatusLine(const Tally& tally) {
  std::string line = absl::StrFormat("OK %d", tally.latency_nanos.count());
  for (const auto& [code, failures] : tally.failures) {
    absl::StrAppendFormat(&line, "  %s %d", absl::StatusCodeToString(code), failures.count);
  }
  return line;
}

}  // namespace

void Tally::AddFailure(const absl::Status& status) {
  Failures& same = failures[status.code()];
  if (same.count++ == 0) same.first_message = status.message();
}

void Tally::Merge(const Tally& other) {
  seconds = std::max(seconds, other.seconds);
  for (const auto& [code, theirs] : other.failures) {
    failures.try_emplace(code, 0, theirs.first_message).first->second.count += theirs.count;
  }
  unsent += other.unsent;
  latency_nanos.Merge(other.latency_nanos);
  batch_sizes.Merge(other.batch_sizes);
  on_cuda += other.on_cuda;
  mismatches += other.mismatches;
  bytes_sent += other.bytes_sent;
  bytes_received += other.bytes_received;
}

uint64_t Tally::Errors() const {
  uint64_t errors = mismatches;
  for (const auto& [code, same] : failures) errors += same.count;
  return errors;
}

std::string TextReport(const LoadOptions& options, const Tally& tally) {
  std::string text;
  const auto add = [&text](std::string_view label, const std::string& value) {
    absl::StrAppendFormat(&text, "%-12s %s\n", label, value);
  };
  const uint64_t succeeded = tally.latency_nanos.count();
  add("expression",
      absl::StrFormat("%s on %d %s elements", options.expression, options.elements, options.dtype));
  add("load", LoadLine(options));
  add("requests", absl::StrFormat("%d in %.2f s", Requests(tally), tally.seconds));
  add("status", StatusLine(tally));
  add("throughput",
      absl::StrFormat("%.1f requests/s, %.3f GB/s sent, %.3f GB/s received",
                      PerSecond(succeeded, tally), PerSecond(tally.bytes_sent, tally) / 1e9,
                      PerSecond(tally.bytes_received, tally) / 1e9));
  if (succeeded > 0) add("latency, us", SummaryLine(tally.latency_nanos, 1e3));
  if (tally.batch_sizes.count() > 0) add("batch size", SummaryLine(tally.batch_sizes, 1));
  if (tally.on_cuda > 0) add("on CUDA", absl::StrFormat("%d of %d", tally.on_cuda, succeeded));
  if (tally.unsent > 0) {
    add("unsent", absl::StrFormat("%d: the rate is more than this server or concurrency carries",
                                  tally.unsent));
  }
  if (options.verify) {
    add("verified", absl::StrFormat("%d replies, %d mismatches", succeeded, tally.mismatches));
  }
  return text;
}

std::string JsonReport(const LoadOptions& options, const Tally& tally) {
  const uint64_t succeeded = tally.latency_nanos.count();
  Json statuses = {{"OK", succeeded}};
  for (const auto& [code, failures] : tally.failures) {
    statuses[absl::StatusCodeToString(code)] = failures.count;
  }
  Json report;
  report["expression"] = options.expression;
  report["dtype"] = options.dtype;
  report["elements"] = options.elements;
  report["mode"] = options.mode;
  report["concurrency"] = options.concurrency;
  report["connections"] = options.connections;
  report["rate"] = options.rate;
  report["seconds"] = tally.seconds;
  report["requests"] = Requests(tally);
  report["errors"] = tally.Errors();
  report["statuses"] = statuses;
  report["unsent"] = tally.unsent;
  report["verified"] = options.verify ? succeeded : 0;
  report["mismatches"] = tally.mismatches;
  report["requests_per_second"] = PerSecond(succeeded, tally);
  report["sent_gb_per_second"] = PerSecond(tally.bytes_sent, tally) / 1e9;
  report["received_gb_per_second"] = PerSecond(tally.bytes_received, tally) / 1e9;
  report["latency_us"] = Summary(tally.latency_nanos, 1e3);
  report["batch_size"] = Summary(tally.batch_sizes, 1);
  report["on_cuda"] = tally.on_cuda;
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace lanewise::cli
