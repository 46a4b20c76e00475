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
                 const std::string& help, absl::Duration least = absl::Milliseconds(1)) {
  const auto set = [flag, least, &value](const std::string& text) {
    if (!absl::ParseDuration(text, &value) || value < least) {
      throw CLI::ValidationError(flag, "expected a duration such as 30s");
    }
  };
  app.add_option_function<std::string>(flag, set, help)->default_str(absl::FormatDuration(value));
}

void AddAccessFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Access");
  // An empty path, as from a variable that is not set, must not switch a check off.
  const auto add_file = [&](const char* flag, std::string& path, const char* help) {
    app.add_option(flag, path, help)->type_name("FILE")->check([](const std::string& text) {
      return text.empty() ? "expected a file's path" : "";
    });
  };
  app.add_option("--listen", options.listen, "HOST:PORT or unix:PATH for gRPC");
  app.add_option("--admin-listen", options.admin_listen,
                 "HOST:PORT for /metrics, /livez and /readyz");
  add_file("--tls-cert", options.tls_cert, "The server's certificate chain, in PEM");
  add_file("--tls-key", options.tls_key, "Its private key, in PEM");
  add_file("--tls-client-ca", options.tls_client_ca,
           "Accept only clients with a certificate from these authorities");
  add_file("--token-file", options.token_file,
           "Accept only calls with one of these bearer tokens, one on each line");
  app.add_flag("--insecure", options.insecure,
               "Allow --listen beyond loopback without TLS, or open to all");
}

void AddDeviceFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Devices");
  app.add_option("--device", options.device,
                 "Where requests run that name no device; cpu also leaves GPUs unopened")
      ->transform(CLI::IsMember({"auto", "cpu", "cuda"}, CLI::ignore_case));
  app.add_option("--cpu-threads", options.cpu_threads, "Threads that compute; 0 for the CPU quota")
      ->check(CLI::Range(0, 4096));
  app.add_option("--cpu-target", options.cpu_target, "auto, avx512, avx2, neon or portable");
  app.add_option("--models", options.models,
                 "A JSON file of expressions to serve to Open Inference Protocol clients")
      ->group("Models");
}

void AddLimitFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Limits");
  app.add_option("--memory-limit", options.memory_limit,
                 "For inputs, outputs, kept tensors and unsent replies")
      ->transform(ByteSize(0x1p20, 0x1p50, "at least 1MiB"))
      ->default_str("half of the memory");
  app.add_option("--gpu-memory-limit", options.gpu_memory_limit, "For tensors on each GPU")
      ->transform(ByteSize(0x1p20, 0x1p50, "at least 1MiB"))
      ->default_str("90% of its memory");
  app.add_option("--stream-window", options.stream_window,
                 "What a call may send before it is read; raise it for long round trips")
      ->transform(ByteSize(0x1p16, 0x1p30, "from 64KiB to 1GiB"))
      ->default_str("1MiB");
  app.add_option("--max-connections", options.max_connections, "More are closed at once")
      ->check(CLI::Range(1, 1'000'000));
  AddDuration(app, "--max-queue-time", options.max_queue_time,
              "A request that would wait longer, to be read or to be launched, is refused");
  AddDuration(app, "--read-timeout", options.read_timeout,
              "How long a request may take to arrive, and its reply to be taken");
  AddDuration(app, "--stream-timeout", options.stream_timeout,
              "How long a stream may be idle before it and its kept tensors go");
  AddDuration(app, "--idle-timeout", options.idle_timeout,
              "How long a connection may have no call");
  AddDuration(app, "--max-connection-age", options.max_connection_age,
              "When clients are asked to connect anew, and so find new replicas");
}

void AddOperationFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Operation");
  AddDuration(app, "--shutdown-grace", options.shutdown_grace,
              "How long to go on serving, unready, after SIGTERM", absl::ZeroDuration());
  AddDuration(app, "--drain-timeout", options.drain_timeout,
              "How long accepted calls may then take to finish");
  app.add_option("--log-format", options.log_format, "Of the log on stderr")
      ->transform(CLI::IsMember({"text", "json"}, CLI::ignore_case));
  app.add_option("--probe", options.probe,
                 "Do not serve: ask the server at --admin-listen, and exit with 0 if it is well")
      ->check(CLI::IsMember({"livez", "readyz"}));
}

}  // namespace

std::variant<Options, int> ParseCommandLine(int argc, char** argv) {
  Options options;
  CLI::App app("Evaluates elementwise tensor expressions for gRPC clients.", "lanewise-server");
  app.option_defaults()->always_capture_default();
  for (const auto add : {AddAccessFlags, AddDeviceFlags, AddLimitFlags, AddOperationFlags}) {
    add(app, options);
  }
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
