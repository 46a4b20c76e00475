// The operation that evaluates an expression, in pieces: windows of it if it is large and
// elementwise, and otherwise the whole as one.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/request.h"
#include "server/stream/operation.h"

namespace lanewise::server {

class Evaluation final : public Operation {
 public:
  static absl::StatusOr<std::unique_ptr<Operation>> Start(StreamHost& host,
                                                          const v1::StreamEvaluate& message);

  bool IsReceiving() const override;
  bool WantsChunk() const override { return !HasInputsForNext(); }
  bool IsExclusive() const override { return !keep_.empty() || !replies_inline_; }
  absl::Status AddChunk(std::string_view input, absl::Cord data) override;
  absl::Status Advance() override;

 private:
  // Where an input's elements come from.
  struct Source {
    bool IsOnGpu() const { return kept != nullptr && kept->IsOnGpu(); }

    std::string name;
    std::shared_ptr<const Kept> kept;
    bool chunked = false;
    Arrival arrival;
    // Whether it is cut into windows, for which it waits in `pending`. Otherwise it is `whole`.
    bool cut = false;
    absl::Cord pending;
    Buffer whole;
  };

  struct Piece {
    bool finished = false;
    // Of each output, the bytes that are still to be sent.
    std::vector<absl::Cord> unsent;
  };

  explicit Evaluation(StreamHost& host) : host_(host) {}

  // The steps of Start, in evaluation_start.cc.
  absl::Status Plan(const v1::StreamEvaluate& message, Inputs& inputs);
  void ChooseWindows();
  absl::Status ChooseDevice(v1::Device device);
  // Whether it is to be copied to where the job runs.
  bool MustMove(const Kept& kept) const;
  absl::Status ReserveMemory();
  absl::Status FillSource(Source& source, const Input& input);

  expr::Plan NextPlan() const;
  bool HasInputsForNext() const;
  absl::Status RunNext();
  void Finish(Piece& piece, Job& job, const Execution& execution);
  std::optional<v1::EvaluateStreamResponse> NextReply() override;
  bool IsIdle() const override;

  // How many pieces may be running or unsent.
  static constexpr size_t kDepth = 3;

  StreamHost& host_;
  Site site_;
  MemoryBudget::Grant memory_;
  // For chunks that have come before their window's turn.
  MemoryBudget::Grant pending_memory_;
  std::vector<std::shared_ptr<Kept>> results_;  // One for each of `keep_`.
  expr::Plan plan_;
  std::vector<Source> sources_;  // By slot.
  std::vector<expr::Slot> cut_;
  std::vector<std::string> keep_;
  bool typed_ = false;
  bool replies_inline_ = false;
  int64_t window_elements_ = 0;  // 0 if it runs whole.
  int64_t next_element_ = 0;
  bool all_started_ = false;
  bool header_sent_ = false;
  std::deque<Piece> pieces_;
  v1::EvaluateStreamResponse result_ = Success();
};

}  // namespace lanewise::server
