#include "server/log.h"

#include <cstdio>
#include <utility>

#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_entry.h"
#include "absl/log/log_sink_registry.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace lanewise::server {
namespace {

constexpr size_t kLongestEntry = 1000;
// Anyone who reaches the port can cause lines, such as of failed handshakes.
constexpr int kLinesInASecond = 50;

// Printable ASCII only.
std::string Escaped(std::string_view text) {
  std::string escaped = absl::CHexEscape(text.substr(0, kLongestEntry));
  absl::StrReplaceAll({{"\\'", "'"}, {"\\\"", "\""}, {"\\\\", "\\\\"}}, &escaped);
  return text.size() > kLongestEntry ? escaped + "..." : escaped;
}

}  // namespace

Log::Log(bool json) : json_(json) {
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  absl::AddLogSink(this);
}

Log::~Log() { absl::RemoveLogSink(this); }

void Log::Release() {
  const Lock lock(mutex_);
  released_ = true;
  std::fputs(std::exchange(unwritten_, {}).c_str(), stderr);
}

std::string Log::LineOf(const absl::LogEntry& entry, std::string_view text) const {
  const std::string time =
      absl::FormatTime("%Y-%m-%d%ET%H:%M:%E3SZ", entry.timestamp(), absl::UTCTimeZone());
  const char* level = absl::LogSeverityName(entry.log_severity());
  if (!json_) return absl::StrCat(time, " ", level, " ", Escaped(text), "\n");
  return absl::StrCat(R"({"time":")", time, R"(","level":")", level, R"(","message":")",
                      absl::StrReplaceAll(Escaped(text), {{"\\", "\\\\"}, {"\"", "\\\""}}),
                      "\"}\n");
}

void Log::Send(const absl::LogEntry& entry) {
  const Lock lock(mutex_);
  if (entry.timestamp() - second_ >= absl::Seconds(1)) {
    second_ = entry.timestamp();
    lines_in_second_ = 0;
  }
  if (++lines_in_second_ == kLinesInASecond) {
    unwritten_ += LineOf(entry, "Leaving out all but errors for the rest of this second");
  }
  if (lines_in_second_ < kLinesInASecond || entry.log_severity() >= absl::LogSeverity::kError) {
    unwritten_ += LineOf(entry, entry.text_message());
  }
  if (released_) std::fputs(std::exchange(unwritten_, {}).c_str(), stderr);
}

}  // namespace lanewise::server
