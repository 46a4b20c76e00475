// The server, with a GPU that fails when told to on stdin: "compile" or "fatal". It answers each on
// stdout. The GPU is a fake unless FAULTY_GPU is "real"; a real one takes only "fatal".
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "absl/log/absl_check.h"
#include "server/serve.h"
#include "tests/faults/fake_gpu.h"

namespace lanewise::test {
namespace {

template <class... Arguments>
int CallDriver(const char* name, Arguments... arguments) {
  void* function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

// A kernel that traps ruins its context, as an illegal address does. The server has the same one.
void TrapOnGpu() {
  const char* ptx = ".version 7.0\n.target sm_75\n.address_size 64\n.entry stop() { trap; }";
  void* context = nullptr;
  void* module = nullptr;
  void* kernel = nullptr;
  ABSL_CHECK_EQ(CallDriver("cuDevicePrimaryCtxRetain", &context, 0), 0);
  ABSL_CHECK_EQ(CallDriver("cuCtxSetCurrent", context), 0);
  ABSL_CHECK_EQ(CallDriver("cuModuleLoadData", &module, ptx), 0);
  ABSL_CHECK_EQ(CallDriver("cuModuleGetFunction", &kernel, module, "stop"), 0);
  CallDriver("cuLaunchKernel", kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
  ABSL_CHECK_NE(CallDriver("cuCtxSynchronize"), 0);
}

void Obey(Faults* faults, bool real) {
  for (char line[32]; read(0, line, sizeof(line)) > 0; std::fflush(stdout)) {
    (line[0] == 'f' ? faults->fatal : faults->compile) = true;
    if (real) TrapOnGpu();
    std::puts("done");
  }
}

absl::StatusOr<std::vector<std::unique_ptr<Backend>>> OpenGpus(const cuda::Options& options) {
  static Faults faults;
  const char* kind = std::getenv("FAULTY_GPU");
  const bool real = kind != nullptr && std::string_view(kind) == "real";
  std::thread(Obey, &faults, real).detach();
  if (real) return cuda::MakeBackends(options);
  std::vector<std::unique_ptr<Backend>> backends;
  backends.push_back(MakeFakeGpu(faults, options.device_bytes));
  return backends;
}

}  // namespace
}  // namespace lanewise::test

int main(int argc, char** argv) {
  return lanewise::server::Main(argc, argv, lanewise::test::OpenGpus);
}
