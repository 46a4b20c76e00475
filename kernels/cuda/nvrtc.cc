#include "kernels/cuda/nvrtc.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/cleanup/cleanup.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"

namespace lanewise::cuda {
namespace {

constexpr const char* kHeaderNames[] = {
#define LANEWISE_HEADER(name, text) name,
#include "kernels/cuda/headers.inc"
#undef LANEWISE_HEADER
};
constexpr const char* kHeaderTexts[] = {
#define LANEWISE_HEADER(name, text) text,
#include "kernels/cuda/headers.inc"
#undef LANEWISE_HEADER
};

absl::StatusOr<void*> OpenLibrary() {
  const std::string name = absl::StrCat("libnvrtc.so.", CUDART_VERSION / 1000);
  void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    return absl::FailedPreconditionError(absl::StrCat("NVRTC is missing: ", dlerror()));
  }
  return library;
}

const absl::StatusOr<void*>& Library() {
  static const absl::NoDestructor kLibrary(OpenLibrary());
  return *kLibrary;
}

// Only once Library() is ok.
#define LANEWISE_NVRTC(function) \
  reinterpret_cast<decltype(&(function))>(dlsym(*Library(), #function))

absl::Status CheckResult(nvrtcResult result) {
  if (result == NVRTC_SUCCESS) return absl::OkStatus();
  return absl::InternalError(LANEWISE_NVRTC(nvrtcGetErrorString)(result));
}

std::string LogOf(nvrtcProgram program) {
  size_t size = 1;
  LANEWISE_NVRTC(nvrtcGetProgramLogSize)(program, &size);
  std::string log(size, '\0');
  LANEWISE_NVRTC(nvrtcGetProgramLog)(program, log.data());
  constexpr size_t kLongest = 4000;
  return log.substr(0, std::min(size - 1, kLongest));
}

}  // namespace

absl::Status CheckNvrtc(int architecture) {
  ABSL_RETURN_IF_ERROR(Library().status());
  int count = 0;
  ABSL_RETURN_IF_ERROR(CheckResult(LANEWISE_NVRTC(nvrtcGetNumSupportedArchs)(&count)));
  std::vector<int> supported(count);
  ABSL_RETURN_IF_ERROR(CheckResult(LANEWISE_NVRTC(nvrtcGetSupportedArchs)(supported.data())));
  if (std::ranges::contains(supported, architecture)) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("NVRTC does not compile for sm_", architecture));
}

absl::StatusOr<std::string> CompileToCubin(const std::string& source, int architecture,
                                           GiveUp give_up) {
  ABSL_RETURN_IF_ERROR(Library().status());
  nvrtcProgram program = nullptr;
  ABSL_RETURN_IF_ERROR(CheckResult(LANEWISE_NVRTC(nvrtcCreateProgram)(
      &program, source.c_str(), "kernel.cu", std::size(kHeaderNames), kHeaderTexts, kHeaderNames)));
  const absl::Cleanup destroy = [&] { LANEWISE_NVRTC(nvrtcDestroyProgram)(&program); };

  const auto ask = [](void* function, void* /*unused*/) {
    return (*static_cast<GiveUp*>(function))() ? 1 : 0;
  };
  ABSL_RETURN_IF_ERROR(CheckResult(LANEWISE_NVRTC(nvrtcSetFlowCallback)(program, ask, &give_up)));
  const std::string target = absl::StrCat("-arch=sm_", architecture);
  // No contraction, no flush to zero, and exact division and roots: the same bits as on the CPU.
  const std::array options = {target.c_str(), "-std=c++20", "-default-device", "-minimal",
                              "-fmad=false",  "-ftz=false", "-prec-div=true",  "-prec-sqrt=true"};
  if (LANEWISE_NVRTC(nvrtcCompileProgram)(program, options.size(), options.data()) !=
      NVRTC_SUCCESS) {
    if (give_up()) {
      return absl::ResourceExhaustedError(
          "the expression is over the limit on the time to compile a CUDA kernel");
    }
    return absl::InternalError("a CUDA kernel did not compile: " + LogOf(program));
  }
  size_t size = 0;
  ABSL_RETURN_IF_ERROR(CheckResult(LANEWISE_NVRTC(nvrtcGetCUBINSize)(program, &size)));
  std::string cubin(size, '\0');
  ABSL_RETURN_IF_ERROR(CheckResult(LANEWISE_NVRTC(nvrtcGetCUBIN)(program, cubin.data())));
  return cubin;
}

}  // namespace lanewise::cuda
