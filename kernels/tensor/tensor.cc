#include "kernels/tensor/tensor.h"

#include <new>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"

namespace lanewise {

absl::StatusOr<Buffer> Buffer::OnHost(size_t size) {
  constexpr std::align_val_t kAlign{kAlignment};
  auto* memory = static_cast<std::byte*>(::operator new(size, kAlign, std::nothrow));
  if (memory == nullptr) {
    return absl::UnavailableError(absl::StrCat("out of host memory for ", size, " bytes"));
  }
  return Buffer({memory, [](std::byte* block) { ::operator delete(block, kAlign); }}, size, {});
}

absl::StatusOr<Tensor> Tensor::OnHost(TensorSpec spec) {
  ABSL_ASSIGN_OR_RETURN(Buffer buffer, Buffer::OnHost(spec.bytes()));
  return Tensor{std::move(spec), std::move(buffer)};
}

}  // namespace lanewise
