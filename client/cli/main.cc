// The command line of `lanewise`.
#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/log/globals.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/cli/commands.h"
#include "kernels/tensor/text.h"

namespace lanewise::cli {
namespace {

constexpr int kUsageError = 2;
// Stands before the expression while CLI11 parses, which would take "-x" for a flag.
constexpr std::string_view kExpressionMark = "\x01";

struct Arguments {
  client::ConnectionOptions connection;
  EvalOptions eval;
  std::string op_name;
  LoadOptions load;
};

int Fail(int exit_status, std::string_view message) {
  std::string line(message);
  std::ranges::replace_if(line, absl::ascii_iscntrl, ' ');
  std::cout.flush();
  std::cerr << "lanewise: " + line + "\n";
  return exit_status;
}

void AddDuration(CLI::App& app, const std::string& flag, absl::Duration& value,
                 const std::string& help, bool may_be_zero = false) {
  const auto parse = [&value, flag, may_be_zero](const std::string& text) {
    const bool parsed =
        absl::ParseDuration(text, &value) || absl::ParseDuration(text + "s", &value);
    if (!parsed || value < absl::Nanoseconds(may_be_zero ? 0 : 1) || value > absl::Hours(10'000)) {
      throw CLI::ValidationError(flag, Quoted(text) + " is not a time such as 500ms, 2s or 1m");
    }
  };
  app.add_option_function<std::string>(flag, parse, help)
      ->type_name("TIME")
      ->default_str(absl::FormatDuration(value));
}

template <class T>
T ParseNumber(const std::string& flag, const std::string& text, T least, T most) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0' || !(number >= least && number <= most) ||
      static_cast<T>(number) != number) {
    throw CLI::ValidationError(
        flag, absl::StrCat(Quoted(text), " is not a", std::is_integral_v<T> ? " whole" : "",
                           " number from ", least, " to ", most));
  }
  return static_cast<T>(number);
}

template <class T>
void AddNumber(CLI::App& app, const std::string& flag, T& value, T least, T most,
               const std::string& help) {
  const auto parse = [&value, flag, least, most](const std::string& text) {
    value = ParseNumber(flag, text, least, most);
  };
  app.add_option_function<std::string>(flag, parse, help)
      ->type_name("N")
      ->default_str(absl::StrCat(value));
}

// The flag may be repeated, and may take a list with commas.
template <class T>
void AddNumbers(CLI::App& app, const std::string& flag, std::vector<T>& values, T least, T most,
                const std::string& help) {
  const auto parse = [&values, flag, least, most](const std::vector<std::string>& lists) {
    values.clear();
    for (const std::string_view text : absl::StrSplit(absl::StrJoin(lists, ","), ',')) {
      if (text.size() == 3 && text[0] == '0') {
        throw CLI::ValidationError(flag, "a comma separates values; write 1000, not 1,000");
      }
      values.push_back(ParseNumber(flag, std::string(text), least, most));
    }
  };
  app.add_option_function<std::vector<std::string>>(flag, parse, help)
      ->type_name("N,...")
      ->allow_extra_args(false)
      ->default_str(absl::StrCat(values.front()));
}

void AddDevice(CLI::App& app, client::Device& device) {
  const auto parse = [&device](const std::string& name) {
    if (name != "auto") device = name == "cpu" ? client::Device::kCpu : client::Device::kCuda;
  };
  app.add_option_function<std::string>("--device", parse, "Where to run")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}))
      ->default_str("auto");
}

void AddConnection(CLI::App& app, client::ConnectionOptions& options) {
  app.add_option("--target", options.target, "The server: HOST:PORT or unix:PATH")
      ->capture_default_str();
  app.add_option("--tls-ca", options.tls_ca_file, "Use TLS, and trust these PEM certificates")
      ->type_name("FILE");
  app.add_option("--tls-cert", options.tls_cert_file, "Present this PEM certificate chain")
      ->type_name("FILE");
  app.add_option("--tls-key", options.tls_key_file, "The PEM private key of --tls-cert")
      ->type_name("FILE");
  app.add_option("--tls-server-name", options.tls_server_name,
                 "The name in the server's certificate, if it is not the target's host")
      ->type_name("NAME");
  app.add_option("--token-file", options.token_file, "Send the first bearer token in this file")
      ->type_name("FILE");
  app.add_flag("--insecure", options.insecure, "Allow a token without TLS beyond loopback");
  AddDuration(app, "--timeout", options.call_timeout, "The deadline of each call");
}

void AddEval(CLI::App& app, EvalOptions& options) {
  CLI::App& eval = *app.add_subcommand("eval", "Evaluate an expression");
  eval.add_option("expression", options.expression, "Such as 'lgamma(x) * y'")->required();
  eval.add_option("inputs", options.inputs, "Such as x=a.npy, y=1,2,3 or 'k:int32=[[1, 2]]'");
  eval.add_option("-o,--output", options.output_paths, "A .npy file for each output, in order")
      ->type_name("FILE")
      ->allow_extra_args(false);
  AddDevice(eval, options.device);
}

void AddLoadTest(CLI::App& app, LoadOptions& options) {
  CLI::App& load = *app.add_subcommand("loadtest", "Measure a server's throughput and latency");
  load.add_option("--expr", options.expressions, "What to evaluate; repeat it for a mix")
      ->allow_extra_args(false)
      ->default_str(options.expressions.front());
  load.add_option("--dtype", options.dtype, "The dtype of each input")->capture_default_str();
  AddNumbers<int64_t>(load, "--elements", options.elements, 0, kMaxElements,
                      "In each input; several for a mix");
  AddNumber(load, "--low", options.range.low, -1e308, 1e308, "The least random value");
  AddNumber(load, "--high", options.range.high, -1e308, 1e308, "The greatest random value");
  AddDevice(load, options.device);
  load.add_option("--mode", options.mode, "Plain calls, or the library's batches and chunks")
      ->check(CLI::IsMember({"unary", "coalesced"}))
      ->capture_default_str();
  AddNumbers(load, "--concurrency", options.concurrencies, 1, 100'000,
             "The most calls in flight; several for a sweep");
  AddNumber(load, "--connections", options.connections, 1, 1024, "Sockets that share the calls");
  AddNumber(load, "--rate", options.rate, 0.0, 1e9, "Requests a second; 0 is as fast as replies");
  AddDuration(load, "--duration", options.duration, "How long to measure");
  AddDuration(load, "--warmup", options.warmup, "Load before measuring", /*may_be_zero=*/true);
  load.add_flag("--verify", options.verify, "Compare each reply with a lone CPU request's");
  load.add_flag("--json", options.json, "Report in JSON");
}

void AddCommands(CLI::App& app, Arguments& arguments) {
  app.set_version_flag("--version", "lanewise " LANEWISE_VERSION);
  app.require_subcommand(0, 1);
  AddEval(app, arguments.eval);
  app.add_subcommand("ops", "List the ops, or describe one")
      ->add_option("name", arguments.op_name, "An op's name or alias");
  app.add_subcommand("info", "Show the server's version, devices and limits");
  AddLoadTest(app, arguments.load);
  AddConnection(app, arguments.connection);
  for (CLI::App* command : app.get_subcommands({})) AddConnection(*command, arguments.connection);
}

// Marks the first word after "eval" that is neither a flag nor a flag's value.
void MarkExpression(std::vector<std::string>& words) {
  bool in_eval = false;
  bool flags_ended = false;
  for (size_t i = 0; i < words.size(); ++i) {
    std::string& word = words[i];
    if (!flags_ended && (word.starts_with("--") || word == "-o" || word == "-h")) {
      flags_ended = word == "--";
      if (!flags_ended && word != "--insecure" && !word.contains('=')) ++i;
    } else if (in_eval) {
      word.insert(0, kExpressionMark);
      return;
    } else if (word == "eval") {
      in_eval = true;
    } else {
      return;
    }
  }
}

absl::Status Run(const std::string& command, Arguments& arguments) {
  if (command == "ops") return Ops(arguments.connection, arguments.op_name);
  if (command == "info") return Info(arguments.connection);
  if (command == "loadtest") return LoadTest(arguments.connection, arguments.load);
  arguments.eval.expression =
      std::string(absl::StripPrefix(arguments.eval.expression, kExpressionMark));
  return Eval(arguments.connection, arguments.eval);
}

int Main(std::vector<std::string> words) {
  CLI::App app("Evaluates tensor expressions on a Lanewise server.", "lanewise");
  Arguments arguments;
  AddCommands(app, arguments);
  MarkExpression(words);
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == EXIT_SUCCESS) return app.exit(error);
    return Fail(kUsageError, absl::StrCat(error.what(), " (see --help)"));
  }
  if (app.get_subcommands().empty()) {
    return Fail(kUsageError, "name a command: eval, ops, info or loadtest (see --help)");
  }
  const absl::Status status = Run(app.get_subcommands().front()->get_name(), arguments);
  if (!status.ok()) return Fail(EXIT_FAILURE, status.message());
  return std::cout.flush() ? EXIT_SUCCESS : Fail(EXIT_FAILURE, "cannot write to standard output");
}

}  // namespace
}  // namespace lanewise::cli

int main(int argc, char** argv) {
  // gRPC's own log would repeat each failure at length.
  if (std::getenv("GRPC_VERBOSITY") == nullptr) {
    absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  }
  return lanewise::cli::Main({argv + 1, argv + argc});
}
