// One operation on a stream, from its first message to its result.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "lanewise/v1/tensor_service.pb.h"
#include "server/stream/kept.h"

namespace lanewise::server {

// The most tensor bytes in a reply message.
inline constexpr size_t kChunkBytes = 1 << 20;

// What a stream offers its operations.
class StreamHost {
 public:
  virtual const Engine& engine() const = 0;
  virtual KeptTensors& kept() = 0;

  // Runs the job, then calls `finished` as the stream's other events are: never two at once.
  virtual void Run(const Site& site, Job job,
                   absl::AnyInvocable<void(Job&, const Execution&) &&> finished) = 0;

 protected:
  ~StreamHost() = default;
};

// Not thread-safe. After each event, the stream calls Advance, and takes what replies it can.
class Operation {
 public:
  virtual ~Operation() = default;

  // Whether some input still lacks chunks.
  virtual bool IsReceiving() const { return false; }
  // Whether it would use a chunk now, rather than only pile it up.
  virtual bool WantsChunk() const { return true; }
  // Whether the next operation must wait: this one is large, or has yet to keep its result.
  virtual bool IsExclusive() const { return false; }
  virtual absl::Status AddChunk(std::string_view input, absl::Cord data);

  // Starts what work it can.
  virtual absl::Status Advance() { return absl::OkStatus(); }

  // The next reply, if it is ready; the one before has been sent. The last is a result.
  std::optional<v1::EvaluateStreamResponse> TakeReply();

  // Makes this its result, unless it has failed already.
  void Fail(const absl::Status& status) { failure_.Update(status); }
  bool HasFailed() const { return !failure_.ok(); }

 protected:
  virtual std::optional<v1::EvaluateStreamResponse> NextReply() { return Success(); }
  // Whether no job of its own runs.
  virtual bool IsIdle() const { return true; }

  static v1::EvaluateStreamResponse Success();

 private:
  absl::Status failure_;
};

// Counts the chunks of one input.
class Arrival {
 public:
  explicit Arrival(size_t bytes = 0) : expected_(bytes) {}

  bool IsComplete() const { return received_ == expected_; }

  // Gives the offset of the next `bytes` bytes; fails if they are too many.
  absl::StatusOr<size_t> Accept(size_t bytes);

 private:
  size_t expected_;
  size_t received_ = 0;
};

// The dtype and shape of a tensor whose bytes follow in chunks.
absl::StatusOr<TensorSpec> ChunkedSpecOf(const v1::Tensor& message);

}  // namespace lanewise::server
