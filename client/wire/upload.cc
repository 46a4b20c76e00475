#include "client/wire/upload.h"

#include <algorithm>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "client/wire/messages.h"
#include "kernels/tensor/text.h"
#include "proto/convert.h"

namespace lanewise::client {
namespace {

// What the inputs in an operation's first message may come to.
constexpr size_t kInlineBytes = 128 << 10;

}  // namespace

Upload::Upload(v1::EvaluateStreamRequest operation, const Sources& sources, size_t chunk_bytes)
    : operation_(std::move(operation)), chunk_bytes_(chunk_bytes) {
  for (const auto& [name, source] : sources) {
    if (source.spec.bytes() > 0) unsent_.push_back({name, source});
  }
}

Upload Upload::OfEvaluation(v1::StreamEvaluate evaluate, Request request, Sources sources,
                            size_t chunk_bytes) {
  size_t room = kInlineBytes;
  std::erase_if(request.inputs, [&](const auto& input) {
    const auto& [name, tensor] = input;
    if (tensor.spec.bytes() > room) return sources.emplace(name, SourceOf(tensor)).second;
    room -= tensor.spec.bytes();
    return false;
  });
  Encode(request, evaluate.mutable_request());
  for (const auto& [name, source] : sources) {
    SetSpec(source.spec, &(*evaluate.mutable_chunked_inputs())[name]);
  }
  v1::EvaluateStreamRequest operation;
  *operation.mutable_evaluate() = std::move(evaluate);
  return {std::move(operation), sources, chunk_bytes};
}

Upload Upload::OfPut(const std::string& name, const Tensor& tensor, Device device,
                     size_t chunk_bytes) {
  v1::EvaluateStreamRequest operation;
  v1::Put& put = *operation.mutable_put();
  put.set_name(name);
  put.set_device(static_cast<v1::Device>(device));
  put.set_chunked(tensor.spec.bytes() > kInlineBytes);
  Sources sources;
  if (put.chunked()) {
    SetSpec(tensor.spec, put.mutable_tensor());
    sources[name] = SourceOf(tensor);
  } else {
    ToMessage(tensor, put.mutable_tensor());
  }
  return {std::move(operation), sources, chunk_bytes};
}

absl::Status Upload::Next(v1::EvaluateStreamRequest& message) {
  if (!std::exchange(opened_, true)) {
    operation_.set_id(message.id());
    message = std::move(operation_);
    return absl::OkStatus();
  }
  // Inputs that are broadcast go first and the rest stay level, so that the server can compute and
  // forget as the chunks come.
  const auto input = std::ranges::min_element(unsent_, {}, [](const Input& candidate) {
    const TensorSpec& spec = candidate.source.spec;
    return std::pair(spec.elements(), candidate.sent / SizeOf(spec.dtype));
  });
  const TensorSpec& spec = input->source.spec;
  const size_t element = SizeOf(spec.dtype);
  const size_t size =
      std::min(std::max(chunk_bytes_ / element * element, element), spec.bytes() - input->sent);
  ABSL_ASSIGN_OR_RETURN(const absl::Cord bytes, input->source.read(input->sent, size));
  if (bytes.size() != size) {
    return absl::InvalidArgumentError(absl::StrCat("the source of ", Quoted(input->name), " gave ",
                                                   bytes.size(), " bytes, not ", size));
  }
  message.mutable_chunk()->set_input(input->name);
  message.mutable_chunk()->set_data(bytes);
  input->sent += size;
  if (input->sent == spec.bytes()) unsent_.erase(input);
  return absl::OkStatus();
}

}  // namespace lanewise::client
