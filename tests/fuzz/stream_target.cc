// In whatever order its reads, writes and launches end, a stream gives one result for each
// operation, in order, with the model's bytes. It never stalls, closes once, and frees its memory.
#include <deque>
#include <optional>

#include "proto/convert.h"
#include "server/stream/session.h"
#include "tests/fuzz/refusal.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/stream_script.h"
#include "tests/fuzz/targets.h"

namespace lanewise::fuzz {
namespace {

// Puts a stream's replies together, and checks each result.
class ReplyChecker {
 public:
  ReplyChecker(Choices& choices, const Rig& rig, const std::vector<ScriptedOperation>& script)
      : choices_(choices), rig_(rig), script_(script) {}

  bool HasAllResults() const { return next_ == script_.size(); }
  // A short expression may stream a terabyte, each window of which is small enough to run.
  bool IsFlooded() const { return pieced_.ByteSizeLong() > 16 << 20; }

  void Take(const v1::EvaluateStreamResponse& reply) {
    ABSL_CHECK_LT(next_, script_.size());
    ABSL_CHECK_EQ(reply.id(), next_);
    ABSL_CHECK_LE(reply.ByteSizeLong(), size_t{2 << 20});
    if (reply.has_header()) {
      ABSL_CHECK(pieced_.outputs().empty());
      *pieced_.mutable_outputs() = reply.header().outputs();
    } else if (reply.has_chunk()) {
      ABSL_CHECK_LT(int64_t{reply.chunk().output()}, pieced_.outputs_size());
      v1::Tensor& output = *pieced_.mutable_outputs(static_cast<int>(reply.chunk().output()));
      if (!output.data().empty() && output.data().size() < server::kChunkBytes) {
        choices_.Reach("windows");
      }
      absl::Cord data = output.data();
      data.Append(reply.chunk().data());
      output.set_data(data);
    } else {
      ABSL_CHECK(reply.has_result());
      CheckResult(script_[next_++], reply.result());
      pieced_.Clear();
    }
  }

 private:
  void CheckResult(const ScriptedOperation& operation, const v1::Result& result) {
    const absl::Status status(static_cast<absl::StatusCode>(result.status().code()),
                              result.status().message());
    CheckStatus(choices_, status);
    const absl::StatusOr<std::vector<Tensor>> expected = model_.Foresee(operation.whole);
    if (operation.botched && absl::IsInvalidArgument(status)) return;
    if (!status.ok()) return rig_.CheckFailure(status, expected.status());
    // Its windows may each be small enough. Such outputs are never kept.
    if (absl::IsCancelled(expected.status()) && !pieced_.outputs().empty()) return;
    ABSL_CHECK_OK(expected.status());
    model_.Commit(operation.whole, *expected);
    const v1::StreamEvaluate& evaluate = operation.messages[0].evaluate();
    if (!evaluate.chunked_inputs().empty()) choices_.Reach("chunked input");
    if (!evaluate.kept_inputs().empty()) choices_.Reach("kept input");
    if (!evaluate.keep().empty()) return choices_.Reach("kept output");
    if (operation.whole.has_put() || operation.whole.has_drop()) return;
    ABSL_CHECK(pieced_.outputs().empty() || result.response().outputs().empty());
    CheckOutputs(pieced_.outputs().empty() ? result.response() : pieced_, *expected);
  }

  Choices& choices_;
  const Rig& rig_;
  const std::vector<ScriptedOperation>& script_;
  StreamModel model_;
  size_t next_ = 0;
  v1::EvaluateResponse pieced_;
};

class ScriptedClient final : private server::Session::Transport {
 public:
  ScriptedClient(Choices& choices, Rig& rig) : choices_(choices), rig_(rig) {
    for (const ScriptedOperation& operation : script_) {
      unsent_.append_range(operation.messages);
    }
  }

  void Run() {
    session_->Start();
    for (size_t calm = choices_.OneIn(3) ? choices_.Below(32) : SIZE_MAX; !closed_; --calm) {
      calm == 0 ? Disturb() : StepAnything();
      if (replies_.IsFlooded()) Cancel();
    }
    CheckClosing(*closed_);
    // Whatever is under way still ends, before or after the call has let go.
    if (choices_.OneIn(2)) session_.reset();
    while ((session_ != nullptr && (StepRead() || StepWrite())) || rig_.Step(choices_)) {
    }
  }

 private:
  void Read() override {
    ABSL_CHECK(!closed_ && !reading_ && !ended_);
    reading_ = true;
  }

  void Write(const v1::EvaluateStreamResponse& reply) override {
    ABSL_CHECK(!closed_ && !writing_);
    writing_ = true;
    replies_.Take(reply);
  }

  void Close(const absl::Status& status, bool stalled) override {
    ABSL_CHECK(!closed_);
    ABSL_CHECK_EQ(stalled, writing_);
    closed_ = status;
  }

  bool StepRead() {
    if (!std::exchange(reading_, false)) return false;
    ended_ = unsent_.empty();
    ended_ ? session_->OnEnd() : session_->OnRequest(std::move(unsent_.front()));
    if (!ended_) unsent_.pop_front();
    return true;
  }

  bool StepWrite() {
    if (!std::exchange(writing_, false)) return false;
    session_->OnWritten();
    return true;
  }

  void StepAnything() {
    const size_t first = choices_.OneIn(4) ? choices_.Below(3) : favourite_;
    for (size_t i = first; i < first + 3; ++i) {
      if (i % 3 == 0 ? StepRead() : i % 3 == 1 ? StepWrite() : rig_.Step(choices_)) return;
    }
    ABSL_CHECK(false) << "the stream waits for nothing, and is not closed";
  }

  void Cancel() {
    interrupted_ = true;
    session_->Abort(absl::CancelledError("the stream was cancelled"));
  }

  void Disturb() {
    const size_t kind = choices_.Below(6);
    if (kind == 0) Cancel();
    if (kind == 1) session_->Review(absl::ZeroDuration());
    if (kind == 2) session_->Drain();
    if (kind >= 3) rig_.faults().fatal = true;
    interrupted_ = kind < 3;
  }

  void CheckClosing(const absl::Status& status) {
    CheckStatus(choices_, status, "closed ");
    if (status.ok()) {
      ABSL_CHECK(ended_ && replies_.HasAllResults());
    } else if (absl::IsInvalidArgument(status)) {
      ABSL_CHECK(std::ranges::any_of(script_, &ScriptedOperation::botched)) << status;
    } else if (!interrupted_) {
      ABSL_CHECK(absl::IsAborted(status) && rig_.faults().fatal) << status;
      choices_.Reach("lost GPU");
    }
  }

  Choices& choices_;
  Rig& rig_;
  // The kind of event that mostly comes first, so that the others pile up.
  const size_t favourite_ = choices_.Below(3);
  const std::vector<ScriptedOperation> script_ = AnyScript(choices_);
  ReplyChecker replies_{choices_, rig_, script_};
  std::deque<v1::EvaluateStreamRequest> unsent_;
  std::shared_ptr<server::Session> session_ =
      std::make_shared<server::Session>(rig_.engine(), static_cast<Transport&>(*this));
  std::optional<absl::Status> closed_;
  bool reading_ = false;
  bool writing_ = false;
  bool ended_ = false;
  bool interrupted_ = false;
};

}  // namespace

void FuzzStream(Choices& choices) {
  Rig& rig = Rig::Any(choices);
  ScriptedClient(choices, rig).Run();
  rig.CheckIdle();
}

}  // namespace lanewise::fuzz
