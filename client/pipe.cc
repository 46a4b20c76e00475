#include "client/pipe.h"

#include <cstring>
#include <string_view>

#include "absl/status/status_macros.h"
#include "proto/convert.h"

namespace lanewise::client {

absl::Status TensorSink::Begin(absl::Span<const TensorSpec> outputs) {
  for (const TensorSpec& spec : outputs) {
    ABSL_ASSIGN_OR_RETURN(const Buffer buffer, pool_ != nullptr ? pool_->Allocate(spec.bytes())
                                                                : Buffer::OnHost(spec.bytes()));
    tensors_.push_back({spec, buffer});
    ends_.push_back(buffer.data());
  }
  return absl::OkStatus();
}

absl::Status TensorSink::Append(size_t output, const absl::Cord& bytes) {
  for (const std::string_view piece : bytes.Chunks()) {
    std::memcpy(ends_[output], piece.data(), piece.size());
    ends_[output] += piece.size();
  }
  return absl::OkStatus();
}

Source SourceOf(const Tensor& tensor) {
  return {tensor.spec,
          [all = CordOf(tensor)](size_t offset, size_t size) { return all.Subcord(offset, size); }};
}

}  // namespace lanewise::client
