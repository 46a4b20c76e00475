#include "client/cli/io/temporary_name.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <utility>

namespace lanewise::cli {
namespace {

// A handler may read this list at any time and on any thread, so no entry is ever freed.
struct DoomedPath {
  std::string path;
  const DoomedPath* next;
};
std::atomic<const DoomedPath*> doomed_paths = nullptr;

void RemoveAllAndDie(int number) {
  for (const DoomedPath* entry = doomed_paths; entry != nullptr; entry = entry->next) {
    unlink(entry->path.c_str());
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void CatchFatalSignals() {
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ}) {
    // One that is ignored, as under nohup, stays so.
    if (std::signal(number, RemoveAllAndDie) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

}  // namespace

TemporaryName::TemporaryName(std::string path) {
  if (doomed_paths == nullptr) CatchFatalSignals();
  doomed_paths = new DoomedPath{std::move(path), doomed_paths};
  path_ = doomed_paths.load()->path.c_str();
}

TemporaryName::~TemporaryName() { unlink(path_); }

}  // namespace lanewise::cli
