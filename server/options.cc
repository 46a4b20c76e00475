#include "server/options.h"

#include <cmath>
#include <string_view>

#include "CLI/CLI.hpp"
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace lanewise::server {
namespace {

// The bytes in "1.5GiB", "512Mi" or "2GB", read as Kubernetes does; NaN for other text.
double BytesIn(const std::string& text) {
  char* rest = nullptr;
  const double number = std::strtod(text.c_str(), &rest);
  std::string unit = absl::AsciiStrToLower(absl::StripAsciiWhitespace(rest));
  if (unit.ends_with('b')) unit.pop_back();
  if (unit.empty()) return number;
  const size_t prefix = std::string_view("kmgt").find(unit[0]);
  if (prefix == std::string_view::npos || (unit.size() > 1 && unit.substr(1) != "i")) return NAN;
  return number * std::pow(unit.size() > 1 ? 1024 : 1000, prefix + 1);
}

CLI::Validator ByteSize(double least, double most, const std::string& range) {
  const auto convert = [=](std::string& text) -> std::string {
    const double bytes = BytesIn(text);
    if (!(bytes >= least && bytes <= most)) return "expected a size such as 512MiB, " + range;
    text = std::to_string(static_cast<size_t>(bytes));
    return "";
  };
  return {convert, "SIZE"};
}

void AddDuration(CLI::App& app, const std::string& flag, absl::Duration& value,
                 const std::string& help) {
  const auto set = [flag, &value](const std::string& text) {
    if (!absl::ParseDuration(text, &value) || value <= absl::ZeroDuration()) {
      throw CLI::ValidationError(flag, "expected a duration such as 30s");
    }
  };
  app.add_option_function<std::string>(flag, set, help)->default_str(absl::FormatDuration(value));
}

void AddFlags(CLI::App& app, Options& options) {
  app.option_defaults()->always_capture_default();
  app.add_option("--listen", options.listen, "HOST:PORT or unix:PATH for gRPC");
  app.add_option("--admin-listen", options.admin_listen,
                 "HOST:PORT for /metrics, /livez and /readyz");
  app.add_flag("--insecure", options.insecure,
               "Allow --listen beyond loopback, in plain text and open to all");
  app.add_option("--device", options.device,
                 "Where requests run that name no device; cpu also leaves GPUs unopened")
      ->transform(CLI::IsMember({"auto", "cpu", "cuda"}, CLI::ignore_case));
  app.add_option("--cpu-threads", options.cpu_threads, "Threads that compute; 0 for the CPU quota")
      ->check(CLI::Range(0, 4096));
  app.add_option("--cpu-target", options.cpu_target, "auto, avx512, avx2, neon or portable");
  app.add_option("--memory-limit", options.memory_limit,
                 "For inputs, outputs, kept tensors and unsent replies")
      ->transform(ByteSize(0x1p20, 0x1p50, "at least 1MiB"))
      ->default_str("half of the memory");
  app.add_option("--stream-window", options.stream_window,
                 "What a call may send before it is read; raise it for long round trips")
      ->transform(ByteSize(0x1p16, 0x1p30, "from 64KiB to 1GiB"))
      ->default_str("1MiB");
  AddDuration(app, "--read-timeout", options.read_timeout, "How long a request may take to arrive");
  AddDuration(app, "--stream-timeout", options.stream_timeout,
              "How long a stream may be idle before it and its kept tensors go");
}

}  // namespace

std::variant<Options, int> ParseCommandLine(int argc, char** argv) {
  Options options;
  CLI::App app("Evaluates elementwise tensor expressions for gRPC clients.", "lanewise-server");
  AddFlags(app, options);
  // CLI11's own support for variables passes over a bad value in silence.
  std::vector<std::string> words(std::make_reverse_iterator(argv + argc),
                                 std::make_reverse_iterator(argv + 1));
  for (CLI::Option* flag : app.get_options()) {
    if (flag == app.get_help_ptr()) continue;
    flag->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    const std::string& name = flag->get_lnames().front();
    const std::string variable =
        "LANEWISE_" + absl::StrReplaceAll(absl::AsciiStrToUpper(name), {{"-", "_"}});
    const char* value = std::getenv(variable.c_str());
    if (value != nullptr && *value != '\0') words.push_back("--" + name + "=" + value);
  }
  app.footer("Every flag also reads LANEWISE_<FLAG>, such as LANEWISE_MEMORY_LIMIT.");
  app.set_version_flag("--version", LANEWISE_VERSION);
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    return std::string("lanewise-server: ") + error.what() + "\n";
  });
  try {
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return options;
}

}  // namespace lanewise::server
