// One stream's operations and kept tensors, apart from gRPC.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>

#include "absl/time/clock.h"
#include "kernels/base/mutex.h"
#include "server/stream/operation.h"

namespace lanewise::server {

// Thread-safe: its events run one at a time, in order, on whichever thread brings one.
class Session final : public std::enable_shared_from_this<Session>, private StreamHost {
 public:
  // It has at most one read and one write under way, and gets no call after Close.
  class Transport {
   public:
    virtual void Read() = 0;
    virtual void Write(const v1::EvaluateStreamResponse& reply) = 0;
    // `stalled` if the client has not taken the last write, and so may never see the status.
    virtual void Close(const absl::Status& status, bool stalled) = 0;

   protected:
    ~Transport() = default;
  };

  Session(const Engine& engine, Transport& transport)
      : engine_(engine), transport_(&transport), kept_(engine.placement) {}

  void Start();
  void OnRequest(v1::EvaluateStreamRequest request);
  // The client has no more to send.
  void OnEnd();
  void OnWritten();
  void Abort(absl::Status status);
  // Ends the stream if it has waited for its client, and for nothing else, for `idle_timeout`, or
  // has lost kept tensors.
  void Review(absl::Duration idle_timeout);
  // Ends the stream for lack of memory, unless it has state and that is to be spared.
  void Shed(bool with_state);
  // Whether it had an operation or a kept tensor after its last event.
  bool HasState() const { return has_state_; }
  // Ends the stream as soon as it has no operation.
  void Drain();

 private:
  struct Entry {
    uint64_t id;
    std::unique_ptr<Operation> operation;
    bool answered = false;
  };

  const Engine& engine() const override { return engine_; }
  KeptTensors& kept() override { return kept_; }
  void Run(const Site& site, Job job,
           absl::AnyInvocable<void(Job&, const Execution&) &&> finished) override;

  void Post(absl::AnyInvocable<void() &&> event) ABSL_LOCKS_EXCLUDED(mutex_);
  // Does all that the last event has made possible.
  void Pump();
  bool TakeRequest();
  void TakeChunk();
  absl::StatusOr<std::unique_ptr<Operation>> StartOperation();
  void FailIncomplete();
  void SendReply();
  void CloseIfLost(bool probe);
  void Close(const absl::Status& status);

  const Engine& engine_;
  Interest interest_;
  std::atomic<bool> has_state_ = false;
  Mutex mutex_;
  std::deque<absl::AnyInvocable<void() &&>> events_ ABSL_GUARDED_BY(mutex_);
  bool running_ ABSL_GUARDED_BY(mutex_) = false;

  // Only events use the rest.
  Transport* transport_;  // Null once closed.
  KeptTensors kept_;
  std::deque<Entry> operations_;
  std::optional<v1::EvaluateStreamRequest> request_;  // One that has to wait.
  std::optional<uint64_t> failed_id_;                 // Of the last operation, if that failed.
  absl::Time active_ = absl::Now();
  int jobs_ = 0;
  bool reading_ = false;
  bool writing_ = false;
  bool ended_ = false;
  bool draining_ = false;
};

}  // namespace lanewise::server
