// Compiles kernels at run time. It needs no GPU, and opens the large NVRTC library on first use.
#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace lanewise::cuda {

// Asked now and then during a compile. Once it has said yes, it keeps to that.
using GiveUp = absl::FunctionRef<bool()>;

// Fails, and says why, if NVRTC is missing or does not know the architecture, such as 90 for sm_90.
absl::Status CheckNvrtc(int architecture);

// Machine code from a source that may include the headers of kernels/math and kernels/cuda/device.
absl::StatusOr<std::string> CompileToCubin(
    const std::string& source, int architecture, GiveUp give_up = [] { return false; });

}  // namespace lanewise::cuda
