#include "server/stream/evaluation.h"

#include <algorithm>
#include <utility>

#include "absl/status/status_macros.h"
#include "kernels/expr/window.h"
#include "proto/convert.h"

namespace lanewise::server {

bool Evaluation::IsReceiving() const {
  return !std::ranges::all_of(sources_, &Arrival::IsComplete, &Source::arrival);
}

bool Evaluation::IsIdle() const { return std::ranges::all_of(pieces_, &Piece::finished); }

absl::Status Evaluation::AddChunk(std::string_view input, absl::Cord data) {
  const auto source = std::ranges::find(sources_, input, &Source::name);
  if (source == sources_.end() || !source->chunked) return Operation::AddChunk(input, {});
  const absl::StatusOr<size_t> offset = source->arrival.Accept(data.size());
  ABSL_RETURN_IF_ERROR(InInput(input, offset.status()));
  if (!source->cut) return CopyInto(*site_.queue, std::move(data), source->whole, *offset);
  // A small chunk would keep the whole block alive that it was received in.
  constexpr size_t kSmallChunk = 16 << 10;
  data.size() < kSmallChunk ? source->pending.Append(std::string(data))
                            : source->pending.Append(std::move(data));
  size_t pending = 0;
  for (const Source& each : sources_) pending += each.pending.size();
  return host_.engine().memory.GrowTo(pending, pending_memory_);
}

expr::Plan Evaluation::NextPlan() const {
  return window_elements_ == 0 ? plan_
                               : expr::WindowOf(plan_, cut_, next_element_, window_elements_);
}

bool Evaluation::HasInputsForNext() const {
  if (all_started_) return false;
  for (size_t i = 0; i < sources_.size(); ++i) {
    const Source& source = sources_[i];
    const bool has_window =
        source.cut && source.pending.size() >= window_elements_ * SizeOf(plan_.slots[i].dtype);
    if (!has_window && !source.arrival.IsComplete()) return false;
  }
  return true;
}

absl::Status Evaluation::Advance() {
  while (pieces_.size() < kDepth && HasInputsForNext()) ABSL_RETURN_IF_ERROR(RunNext());
  return absl::OkStatus();
}

absl::Status Evaluation::RunNext() {
  const DeviceQueue& queue = *site_.queue;
  Job job{NextPlan()};
  for (size_t i = 0; i < sources_.size(); ++i) {
    Source& source = sources_[i];
    Buffer& buffer = job.buffers.emplace_back(source.whole);
    if (!source.cut) continue;
    const size_t bytes = job.plan.slots[i].bytes();
    ABSL_ASSIGN_OR_RETURN(buffer, queue.AllocateHost(bytes));
    ABSL_RETURN_IF_ERROR(CopyInto(queue, source.pending.Subcord(0, bytes), buffer, 0));
    source.pending.RemovePrefix(bytes);
  }
  for (const TensorSpec& spec : job.plan.outputs()) {
    ABSL_ASSIGN_OR_RETURN(job.buffers.emplace_back(), keep_.empty()
                                                          ? queue.AllocateHost(spec.bytes())
                                                          : site_.AllocateResident(spec.bytes()));
  }
  next_element_ += job.plan.outputs()[0].elements();
  all_started_ = next_element_ == plan_.outputs()[0].elements();
  host_.Run(site_, std::move(job),
            [this, &piece = pieces_.emplace_back()](Job& done, const Execution& execution) {
              Finish(piece, done, execution);
            });
  return absl::OkStatus();
}

void Evaluation::Finish(Piece& piece, Job& job, const Execution& execution) {
  piece.finished = true;
  Fail(job.status);
  if (HasFailed()) return;
  v1::EvaluateResponse& response = *result_.mutable_result()->mutable_response();
  SetExecution(execution, response);
  if (replies_inline_ && keep_.empty()) return AddOutputs(job, typed_, response);
  for (size_t i = 0; i < plan_.outputs().size(); ++i) {
    const Tensor output{job.plan.outputs()[i], job.buffers[sources_.size() + i]};
    if (keep_.empty()) {
      piece.unsent.push_back(CordOf(output));
      continue;
    }
    SetSpec(output.spec, response.add_outputs());
    results_[i]->tensor = output;
    host_.kept().Keep(keep_[i], std::move(results_[i]));
  }
}

std::optional<v1::EvaluateStreamResponse> Evaluation::NextReply() {
  v1::EvaluateStreamResponse reply;
  if (!replies_inline_ && !std::exchange(header_sent_, true)) {
    for (const TensorSpec& spec : plan_.outputs()) {
      SetSpec(spec, reply.mutable_header()->add_outputs());
    }
    return reply;
  }
  for (; !pieces_.empty() && pieces_.front().finished; pieces_.pop_front()) {
    std::vector<absl::Cord>& unsent = pieces_.front().unsent;
    const auto next = std::ranges::find_if_not(unsent, &absl::Cord::empty);
    if (next == unsent.end()) continue;
    reply.mutable_chunk()->set_output(next - unsent.begin());
    reply.mutable_chunk()->set_data(next->Subcord(0, kChunkBytes));
    next->RemovePrefix(std::min(next->size(), kChunkBytes));
    return reply;
  }
  if (all_started_ && pieces_.empty()) return std::move(result_);
  return std::nullopt;
}

}  // namespace lanewise::server
