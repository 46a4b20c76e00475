#include "client/cli/load/report.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "nlohmann/json.hpp"

namespace lanewise::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array<std::pair<std::string_view, double>, 5> kPercentiles = {
    {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"p999", 99.9}, {"max", 100}}};

double PerSecond(uint64_t count, const Tally& tally) {
  return tally.seconds > 0 ? static_cast<double>(count) / tally.seconds : 0;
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
  const int connections = options.MostConnections();
  return absl::StrFormat(
      "%s, %s%s in flight on %d connection%s", options.mode,
      options.rate > 0 ? absl::StrFormat("%g a second, up to ", options.rate) : "",
      absl::StrJoin(options.concurrencies, ", "), connections, connections == 1 ? "" : "s");
}

std::string StatusLine(const Tally& tally) {
  std::string line = absl::StrFormat("OK %d", tally.latency_nanos.count());
  for (const auto& [code, failures] : tally.failures) {
    absl::StrAppendFormat(&line, "  %s %d", absl::StatusCodeToString(code), failures.count);
  }
  return line;
}

std::string Line(std::string_view label, std::string_view value) {
  return absl::StrFormat("%-12s %s\n", label, value);
}

std::string Details(const Tally& tally) {
  const uint64_t succeeded = tally.latency_nanos.count();
  std::string text =
      Line("throughput",
           absl::StrFormat("%.1f requests/s, %.3f GB/s sent, %.3f GB/s received",
                           PerSecond(succeeded, tally), PerSecond(tally.bytes_sent, tally) / 1e9,
                           PerSecond(tally.bytes_received, tally) / 1e9));
  if (succeeded > 0) text += Line("latency, us", SummaryLine(tally.latency_nanos, 1e3));
  if (tally.batch_sizes.count() > 0) text += Line("batch size", SummaryLine(tally.batch_sizes, 1));
  return text;
}

std::string SweepTable(const LoadOptions& options, absl::Span<const Tally> tallies) {
  std::string text =
      "\nin flight   requests/s  GB/s sent    p50 us    p99 us  batch size  errors\n";
  for (size_t i = 0; i < tallies.size(); ++i) {
    const Tally& tally = tallies[i];
    const Histogram& latency = tally.latency_nanos;
    absl::StrAppendFormat(&text, "%9d %12.1f %10.3f %9d %9d %11.1f %7d\n", options.concurrencies[i],
                          PerSecond(latency.count(), tally),
                          PerSecond(tally.bytes_sent, tally) / 1e9, latency.Percentile(50) / 1000,
                          latency.Percentile(99) / 1000, tally.batch_sizes.Mean(), tally.Errors());
  }
  return text;
}

std::string Remarks(const LoadOptions& options, const Tally& tally) {
  const uint64_t succeeded = tally.latency_nanos.count();
  std::string text;
  if (tally.on_cuda > 0) text += Line("on CUDA", absl::StrCat(tally.on_cuda, " of ", succeeded));
  if (tally.unsent > 0) {
    text += Line("unsent", absl::StrCat(tally.unsent,
                                        ": the rate is more than this server or "
                                        "concurrency carries"));
  }
  if (options.verify) {
    text +=
        Line("verified", absl::StrCat(succeeded, " replies, ", tally.mismatches, " mismatches"));
  }
  return text;
}

template <class T>
Json OneOrAll(const std::vector<T>& values) {
  return values.size() == 1 ? Json(values[0]) : Json(values);
}

Json Settings(const LoadOptions& options, int concurrency) {
  Json report;
  report["expression"] = OneOrAll(options.expressions);
  report["dtype"] = options.dtype;
  report["elements"] = OneOrAll(options.elements);
  report["mode"] = options.mode;
  report["concurrency"] = concurrency;
  report["connections"] = std::min(options.connections, concurrency);
  report["rate"] = options.rate;
  return report;
}

Json JsonOf(const LoadOptions& options, int concurrency, const Tally& tally) {
  const uint64_t succeeded = tally.latency_nanos.count();
  Json statuses = {{"OK", succeeded}};
  Json messages = Json::object();
  for (const auto& [code, failures] : tally.failures) {
    statuses[absl::StatusCodeToString(code)] = failures.count;
    messages[absl::StatusCodeToString(code)] = failures.first_message;
  }
  Json report = Settings(options, concurrency);
  report["seconds"] = tally.seconds;
  report["requests"] = tally.Requests();
  report["errors"] = tally.Errors();
  report["statuses"] = statuses;
  report["first_messages"] = messages;
  report["unsent"] = tally.unsent;
  report["verified"] = options.verify ? succeeded : 0;
  report["mismatches"] = tally.mismatches;
  report["requests_per_second"] = PerSecond(succeeded, tally);
  report["goodput_per_second"] = PerSecond(succeeded - tally.mismatches, tally);
  report["sent_gb_per_second"] = PerSecond(tally.bytes_sent, tally) / 1e9;
  report["received_gb_per_second"] = PerSecond(tally.bytes_received, tally) / 1e9;
  report["latency_us"] = Summary(tally.latency_nanos, 1e3);
  report["batch_size"] = Summary(tally.batch_sizes, 1);
  report["on_cuda"] = tally.on_cuda;
  return report;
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

uint64_t Tally::Requests() const { return latency_nanos.count() + Errors() - mismatches; }

std::string TextReport(const LoadOptions& options, absl::Span<const Tally> tallies) {
  Tally total;
  double seconds = 0;
  for (const Tally& tally : tallies) {
    total.Merge(tally);
    seconds += tally.seconds;
  }
  std::string text;
  for (const std::string& expression : options.expressions) {
    text +=
        Line("expression", absl::StrFormat("%s on %s %s elements", expression,
                                           absl::StrJoin(options.elements, ", "), options.dtype));
  }
  text += Line("load", LoadLine(options));
  text += Line("requests", absl::StrFormat("%d in %.2f s", total.Requests(), seconds));
  text += Line("status", StatusLine(total));
  if (tallies.size() == 1) return text + Details(total) + Remarks(options, total);
  return text + Remarks(options, total) + SweepTable(options, tallies);
}

std::string JsonReport(const LoadOptions& options, absl::Span<const Tally> tallies) {
  std::vector<Json> runs;
  runs.reserve(tallies.size());
  for (size_t i = 0; i < tallies.size(); ++i) {
    runs.push_back(JsonOf(options, options.concurrencies[i], tallies[i]));
  }
  return OneOrAll(runs).dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace lanewise::cli
