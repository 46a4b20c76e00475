// lanewise-server: serves until SIGINT or SIGTERM.
#include <csignal>
#include <iostream>

#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "server/options.h"
#include "server/server.h"

int main(int argc, char** argv) {
  const auto parsed = lanewise::server::ParseCommandLine(argc, argv);
  if (const int* exit_code = std::get_if<int>(&parsed)) return *exit_code;

  // Before any thread starts, so that all inherit the mask.
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGINT);
  sigaddset(&stop, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kInfo);

  const auto server = lanewise::server::Server::Start(std::get<lanewise::server::Options>(parsed));
  if (!server.ok()) {
    std::cerr << "lanewise-server: " << server.status().message() << "\n";
    return 1;
  }
  std::cout << "listening on " << (*server)->address().Text() << "\nadmin on "
            << (*server)->admin_address().Text() << "\n"
            << std::flush;
  int signal = 0;
  sigwait(&stop, &signal);
  return 0;
}
