#include "server/serve.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <iostream>

#include "absl/log/absl_log.h"
#include "kernels/base/resources.h"
#include "server/heap.h"
#include "server/log.h"
#include "server/options.h"
#include "server/probe.h"
#include "server/server.h"

namespace lanewise::server {
namespace {

// A compile cannot always be given up, and the driver of a lost GPU may never return.
void ExitWithin(absl::Duration time) {
  std::signal(SIGALRM, [](int /*signal*/) { std::_Exit(0); });
  alarm(absl::ToInt64Seconds(std::min(time, absl::Hours(24 * 365))));
}

absl::Status Serve(const Options& options, OpenGpus open_gpus) {
  // Before any thread starts, so that all inherit the mask. Blocked signals reach process 1 too.
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGINT);
  sigaddset(&stop, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  std::signal(SIGPIPE, SIG_IGN);

  LimitThreadCaches(AvailableCpus() * (size_t{2} << 20));
  Log log(options.log_format == "json");
  const absl::StatusOr<std::unique_ptr<Server>> server = Server::Start(options, open_gpus);
  if (!server.ok()) return server.status();
  log.Release();
  std::cout << "listening on " << (*server)->address().Text() << "\nadmin on "
            << (*server)->admin_address().Text() << "\n"
            << std::flush;
  int signal = 0;
  sigwait(&stop, &signal);
  (*server)->TurnUnready();
  if (signal == SIGTERM) {
    ABSL_LOG(INFO) << "Unready, and serving for " << options.shutdown_grace << " more";
    const timespec grace = absl::ToTimespec(options.shutdown_grace);
    sigtimedwait(&stop, nullptr, &grace);
  }
  constexpr absl::Duration kToTakeApart = absl::Seconds(5);
  ExitWithin(options.drain_timeout + kToTakeApart);
  (*server)->Drain();
  ExitWithin(kToTakeApart);
  return absl::OkStatus();
}

}  // namespace

int Main(int argc, char** argv, OpenGpus open_gpus) {
  const auto parsed = ParseCommandLine(argc, argv);
  if (const int* exit_code = std::get_if<int>(&parsed)) return *exit_code;
  const auto& options = std::get<Options>(parsed);
  const absl::Status status = options.probe.empty() ? Serve(options, open_gpus)
                                                    : Probe(options.admin_listen, options.probe);
  if (!status.ok()) std::cerr << "lanewise-server: " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}

}  // namespace lanewise::server
