// A real server for a test, from $LANEWISE_BIN_DIR or else from beside the test program.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace lanewise::client {

class ServerProcess {
 public:
  explicit ServerProcess(const std::string& memory_limit = "1GiB",
                         const std::string& listen = "127.0.0.1:0") {
    const char* const given = std::getenv("LANEWISE_BIN_DIR");
    const std::filesystem::path folder =
        given != nullptr ? given : std::filesystem::read_symlink("/proc/self/exe").parent_path();
    const std::string program = folder / "lanewise-server";
    Spawn({program, "--listen", listen, "--admin-listen", "127.0.0.1:0", "--memory-limit",
           memory_limit});
    std::string line;
    for (char c = 0; read(output_, &c, 1) == 1 && c != '\n';) line += c;
    if (!line.starts_with("listening on ")) throw std::runtime_error(program + " did not start");
    target_ = line.substr(line.rfind(' ') + 1);
  }

  ServerProcess(const ServerProcess&) = delete;
  ServerProcess& operator=(const ServerProcess&) = delete;

  // As abrupt as a crash.
  ~ServerProcess() {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
    close(output_);
  }

  const std::string& target() const { return target_; }

  // A frozen server keeps its connections, and answers nothing.
  void Freeze() const {
    kill(pid_, SIGSTOP);
    waitpid(pid_, nullptr, WUNTRACED);
  }
  void Thaw() const { kill(pid_, SIGCONT); }

 private:
  void Spawn(std::vector<std::string> words) {
    std::vector<char*> arguments(words.size() + 1);
    for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    const int error =
        posix_spawn(&pid_, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    output_ = ends[0];
    if (error != 0) throw std::runtime_error("cannot run " + words[0]);
  }

  pid_t pid_ = -1;
  int output_ = -1;
  std::string target_;
};

}  // namespace lanewise::client
