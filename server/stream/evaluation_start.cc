// Sets up an Evaluation: its plan, its windows, its device and its memory.
#include <algorithm>
#include <utility>

#include "absl/status/status_macros.h"
#include "kernels/expr/window.h"
#include "proto/convert.h"
#include "server/stream/evaluation.h"

namespace lanewise::server {

absl::StatusOr<std::unique_ptr<Operation>> Evaluation::Start(StreamHost& host,
                                                             const v1::StreamEvaluate& message) {
  std::unique_ptr<Evaluation> evaluation(new Evaluation(host));
  ABSL_ASSIGN_OR_RETURN(Inputs inputs, InputsOf(message.request()));
  ABSL_RETURN_IF_ERROR(evaluation->Plan(message, inputs));
  evaluation->ChooseWindows();
  ABSL_RETURN_IF_ERROR(evaluation->ChooseDevice(message.request().device()));
  ABSL_RETURN_IF_ERROR(evaluation->ReserveMemory());
  for (size_t i = 0; i < inputs.size(); ++i) {
    ABSL_RETURN_IF_ERROR(
        InInput(inputs[i].name, evaluation->FillSource(evaluation->sources_[i], inputs[i])));
  }
  return evaluation;
}

absl::Status Evaluation::Plan(const v1::StreamEvaluate& message, Inputs& inputs) {
  for (const auto& [name, tensor] : message.chunked_inputs()) {
    absl::StatusOr<TensorSpec> spec = ChunkedSpecOf(tensor);
    ABSL_RETURN_IF_ERROR(InInput(name, spec.status()));
    inputs.push_back({name, *std::move(spec)});
  }
  for (const auto& [name, kept_name] : message.kept_inputs()) {
    ABSL_ASSIGN_OR_RETURN(const auto kept, host_.kept().Find(kept_name));
    inputs.push_back({name, kept->tensor.spec});
  }
  ABSL_ASSIGN_OR_RETURN(plan_, PlanOf(host_.engine().compiler, message.request(), inputs));
  for (const Input& input : inputs) {
    Source& source = sources_.emplace_back();
    source.name = input.name;
    source.chunked = message.chunked_inputs().contains(source.name);
    if (source.chunked) source.arrival = Arrival(input.spec.bytes());
    if (message.kept_inputs().contains(source.name)) {
      source.kept = *host_.kept().Find(message.kept_inputs().at(source.name));
    }
  }
  if (!message.keep().empty() && message.keep_size() != std::ssize(plan_.outputs())) {
    return absl::InvalidArgumentError(absl::StrCat("keep has ", message.keep_size(), " names for ",
                                                   plan_.outputs().size(), " outputs"));
  }
  keep_.assign_range(message.keep());
  typed_ = AnyIsTyped(inputs);
  replies_inline_ = !keep_.empty() || ReplyBytes(plan_.outputs(), typed_) <= kChunkBytes;
  return host_.kept().CheckRoomFor(keep_);
}

void Evaluation::ChooseWindows() {
  if (replies_inline_ || !expr::HasWindows(plan_)) return;
  size_t widest = 1;
  size_t together = 0;
  const auto count = [&](const TensorSpec& spec) {
    widest = std::max(widest, SizeOf(spec.dtype));
    together += SizeOf(spec.dtype);
  };
  std::ranges::for_each(plan_.outputs(), count);
  for (expr::Slot slot = 0; slot < std::ssize(sources_); ++slot) {
    sources_[slot].cut = sources_[slot].chunked && expr::IsReadInOrder(plan_, slot);
    if (!sources_[slot].cut) continue;
    cut_.push_back(slot);
    count(plan_.slots[slot]);
  }
  // A job leaves most of a small server's memory to others.
  const size_t share = host_.engine().limits.memory_bytes / 8 / kDepth;
  window_elements_ =
      static_cast<int64_t>(std::bit_floor(std::min(kChunkBytes / widest, share / together)));
}

absl::Status Evaluation::ChooseDevice(v1::Device device) {
  ABSL_ASSIGN_OR_RETURN(const std::optional<DeviceKind> wanted, WantedDevice(device));
  const bool stays = !keep_.empty() || std::ranges::any_of(sources_, &Source::IsOnGpu);
  const bool kept_on_host = std::ranges::any_of(
      sources_, [](const Source& source) { return source.kept != nullptr && !source.IsOnGpu(); });
  Job first{NextPlan()};
  if (stays) {
    ABSL_ASSIGN_OR_RETURN(site_, host_.kept().Home(wanted));
  } else {
    const Placement& placement = host_.engine().placement;
    ABSL_ASSIGN_OR_RETURN(
        site_.queue, placement.Choose(first, kept_on_host && !wanted ? DeviceKind::kCpu : wanted));
    site_.fallback = placement.FallbackOf(*site_.queue, wanted);
  }
  return site_.queue->CheckWait(first.plan, host_.engine().limits.queue_time);
}

bool Evaluation::MustMove(const Kept& kept) const {
  if (site_.queue->backend().info().kind == DeviceKind::kCpu) return kept.IsOnGpu();
  // The GPU would fetch all of it for each window.
  return window_elements_ > 0 && kept.tensor.buffer.location().kind == Location::Kind::kHost;
}

absl::Status Evaluation::ReserveMemory() {
  const size_t window = std::min<size_t>(window_elements_ * kDepth, plan_.outputs()[0].elements());
  size_t bytes = expr::TotalBytes(plan_.temporaries()) + ProgramBytes(plan_);
  size_t pending = 0;
  for (size_t i = 0; i < sources_.size(); ++i) {
    const TensorSpec& spec = plan_.slots[i];
    if (sources_[i].cut) {
      bytes += window * SizeOf(spec.dtype);
      pending += std::min(spec.bytes(), 2 * window_elements_ * SizeOf(spec.dtype));
    } else if (sources_[i].kept == nullptr || MustMove(*sources_[i].kept)) {
      bytes += spec.bytes();
    }
  }
  for (const TensorSpec& spec : plan_.outputs()) {
    bytes += window > 0 ? window * SizeOf(spec.dtype) : spec.bytes();
  }
  if (typed_ && replies_inline_ && keep_.empty()) bytes += 2 * ReplyBytes(plan_.outputs(), true);
  ABSL_ASSIGN_OR_RETURN(memory_, host_.engine().memory.Reserve(bytes + pending));
  pending_memory_ = memory_.Split(pending);
  for (size_t i = 0; i < keep_.size(); ++i) {
    const TensorSpec& spec = plan_.outputs()[i];
    results_.push_back(std::make_shared<Kept>(Tensor{spec}, memory_.Split(spec.bytes())));
  }
  return absl::OkStatus();
}

absl::Status Evaluation::FillSource(Source& source, const Input& input) {
  const DeviceQueue& queue = *site_.queue;
  const size_t bytes = input.spec.bytes();
  if (source.cut) return absl::OkStatus();
  if (source.chunked) {
    ABSL_ASSIGN_OR_RETURN(source.whole, site_.AllocateResident(bytes));
    return absl::OkStatus();
  }
  if (source.kept != nullptr && !MustMove(*source.kept)) {
    source.whole = source.kept->tensor.buffer;
    return absl::OkStatus();
  }
  ABSL_ASSIGN_OR_RETURN(source.whole, queue.AllocateHost(bytes));
  if (source.kept == nullptr) return CopyElements(*input.message, input.spec, source.whole.data());
  ABSL_ASSIGN_OR_RETURN(const Site from,
                        host_.kept().Home(source.IsOnGpu() ? DeviceKind::kCuda : DeviceKind::kCpu));
  return from.queue->backend().Copy(source.kept->tensor.buffer.data(), source.whole.data(), bytes);
}

}  // namespace lanewise::server
