#include "client/cli/load/driver.h"

#include <sys/prctl.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <deque>
#include <future>
#include <string>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "absl/status/status_macros.h"
#include "absl/synchronization/mutex.h"
#include "client/client.h"
#include "grpcpp/channel.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/impl/proto_utils.h"
#include "proto/convert.h"
#include "proto/status.h"

namespace lanewise::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// A sample, serialised once. Every call shares its bytes.
struct Payload {
  const Sample* sample;
  grpc::ByteBuffer message;
  uint64_t tensor_bytes = 0;
};

absl::StatusOr<Payload> Serialise(const Sample& sample) {
  ABSL_ASSIGN_OR_RETURN(const v1::EvaluateRequest message, client::MessageFor(sample.request));
  Payload payload = {&sample};
  bool owned = false;
  ABSL_RETURN_IF_ERROR(FromGrpc(grpc::SerializationTraits<v1::EvaluateRequest>::Serialize(
      message, &payload.message, &owned)));
  for (const auto& [name, tensor] : sample.request.inputs) {
    payload.tensor_bytes += tensor.spec.bytes();
  }
  return payload;
}

bool SameBits(const v1::Tensor& message, const Tensor& tensor) {
  const absl::StatusOr<TensorSpec> spec = SpecOf(message);
  const std::string_view bytes(reinterpret_cast<const char*>(tensor.buffer.data()),
                               tensor.spec.bytes());
  return spec.ok() && *spec == tensor.spec && message.data() == bytes;
}

// One connection's share of the load.
struct Share {
  int calls;
  Clock::time_point start;
  Clock::time_point end;
  // In an open loop, request k is due at `start + phase + k * interval`. Otherwise both are 0.
  Seconds phase;
  Seconds interval;
};

// Drives one connection. One thread takes the replies, and in a closed loop starts the next calls
// too. An open loop starts them from another, because a completion queue's waits are no finer than
// a millisecond.
class Worker {
 public:
  Worker(const client::Connection& connection, absl::Span<const Payload> payloads, Share share)
      : connection_(connection),
        payloads_(payloads),
        share_(share),
        stub_(connection.channel()),
        calls_(share.calls) {
    for (Call& call : calls_) idle_.push_back(&call);
  }

  Tally Run() {
    std::thread receiver([this] { TakeReplies(); });
    const uint64_t unsent = IsOpenLoop() ? SendOnSchedule() : SendAllAtOnce();
    for (int i = 0; i < share_.calls; ++i) AwaitIdleCall();
    queue_.Shutdown();
    receiver.join();
    std::this_thread::sleep_until(share_.end);
    tally_.seconds = Seconds(Clock::now() - share_.start).count();
    tally_.unsent = unsent;
    return tally_;
  }

  uint64_t ended() const { return ended_.load(std::memory_order_relaxed); }

 private:
  struct Call {
    std::optional<grpc::ClientContext> context;
    const Payload* payload = nullptr;
    Clock::time_point due;
    v1::EvaluateResponse reply;
    grpc::Status status;
  };

  bool IsOpenLoop() const { return share_.interval > Seconds::zero(); }

  // Both return the number of requests that were due but not sent.
  uint64_t SendAllAtOnce() {
    std::vector<Call*> all(calls_.size());
    for (Call*& call : all) call = &AwaitIdleCall();
    for (Call* call : all) Start(*call, Clock::now());
    return 0;
  }

  uint64_t SendOnSchedule() {
    prctl(PR_SET_TIMERSLACK, 1UL);  // By default, sleeps run 50 microseconds over.
    const auto total = static_cast<uint64_t>(
        std::max(0.0, std::ceil((share_.end - share_.start - share_.phase) / share_.interval)));
    for (uint64_t sent = 0; sent < total; ++sent) {
      const Clock::time_point due =
          share_.start + std::chrono::round<Clock::duration>(share_.phase + sent * share_.interval);
      std::this_thread::sleep_until(due);
      Call& call = AwaitIdleCall();
      if (Clock::now() > share_.end + kLastCall) {
        Release(call);
        return total - sent;
      }
      Start(call, due);
    }
    return 0;
  }

  void Start(Call& call, Clock::time_point due) {
    call.due = due;
    call.payload = &payloads_[started_.fetch_add(1, std::memory_order_relaxed) % payloads_.size()];
    connection_.Prepare(call.context.emplace());
    // The call's arena owns the reader, which outlasts this pointer.
    const auto reader =
        stub_.PrepareUnaryCall(&*call.context, method_, call.payload->message, &queue_);
    reader->StartCall();
    reader->Finish(&call.reply, &call.status, &call);
  }

  void TakeReplies() {
    void* tag = nullptr;
    bool ok = false;
    while (queue_.Next(&tag, &ok)) {
      Call& call = *static_cast<Call*>(tag);
      Record(call, Clock::now());
      call.reply.Clear();
      ended_.fetch_add(1, std::memory_order_relaxed);
      if (const Clock::time_point now = Clock::now(); !IsOpenLoop() && now < share_.end) {
        Start(call, now);
      } else {
        Release(call);
      }
    }
  }

  void Record(const Call& call, Clock::time_point now) {
    if (!call.status.ok()) return tally_.AddFailure(connection_.Explain(call.status));
    tally_.latency_nanos.Add(std::chrono::nanoseconds(now - call.due).count());
    const v1::Execution& execution = call.reply.execution();
    if (execution.batch_size() > 0) tally_.batch_sizes.Add(execution.batch_size());
    if (execution.device() == v1::DEVICE_CUDA) ++tally_.on_cuda;
    tally_.bytes_sent += call.payload->tensor_bytes;
    for (const v1::Tensor& output : call.reply.outputs()) {
      tally_.bytes_received += output.data().size();
    }
    const auto& expected = call.payload->sample->expected;
    if (expected && !std::ranges::equal(call.reply.outputs(), *expected, SameBits)) {
      ++tally_.mismatches;
    }
  }

  Call& AwaitIdleCall() {
    const absl::MutexLock lock(mutex_);
    while (idle_.empty()) released_.Wait(&mutex_);
    Call& call = *idle_.back();
    idle_.pop_back();
    return call;
  }

  void Release(Call& call) {
    const absl::MutexLock lock(mutex_);
    idle_.push_back(&call);
    released_.Signal();
  }

  // How long after the end a request that was due before it may still start.
  static constexpr std::chrono::milliseconds kLastCall{50};

  const client::Connection& connection_;
  const absl::Span<const Payload> payloads_;
  const Share share_;
  const std::string method_ = "/lanewise.v1.TensorService/Evaluate";
  grpc::TemplatedGenericStub<grpc::ByteBuffer, v1::EvaluateResponse> stub_;
  grpc::CompletionQueue queue_;
  std::vector<Call> calls_;
  std::atomic<uint64_t> started_ = 0;
  std::atomic<uint64_t> ended_ = 0;
  Tally tally_;  // The receiving thread's, until it ends.

  absl::Mutex mutex_;
  absl::CondVar released_;
  std::vector<Call*> idle_ ABSL_GUARDED_BY(mutex_);
};

Share ShareOf(int index, int count, const LoadOptions& options, Clock::time_point start,
              absl::Duration duration) {
  const Seconds gap(options.rate > 0 ? 1 / options.rate : 0);
  return {.calls = (options.concurrency + index) / count,
          .start = start,
          .end = start + absl::ToChronoNanoseconds(duration),
          .phase = index * gap,
          .interval = count * gap};
}

}  // namespace

absl::StatusOr<Tally> DriveUnary(absl::Span<const client::Connection> connections,
                                 absl::Span<const Sample> samples, const LoadOptions& options,
                                 absl::Duration duration, const Progress& progress) {
  std::vector<Payload> payloads;
  for (const Sample& sample : samples) {
    ABSL_ASSIGN_OR_RETURN(payloads.emplace_back(), Serialise(sample));
  }
  const Clock::time_point start = Clock::now();
  const int count = static_cast<int>(connections.size());
  std::deque<Worker> workers;
  std::deque<std::future<Tally>> tallies;
  for (int i = 0; i < count; ++i) {
    workers.emplace_back(connections[i], payloads, ShareOf(i, count, options, start, duration));
    tallies.push_back(std::async(std::launch::async, &Worker::Run, &workers.back()));
  }
  Tally total;
  for (std::future<Tally>& tally : tallies) {
    while (tally.wait_for(std::chrono::milliseconds(250)) != std::future_status::ready) {
      uint64_t ended = 0;
      for (const Worker& worker : workers) ended += worker.ended();
      progress(absl::FromChrono(Clock::now() - start), ended);
    }
    total.Merge(tally.get());
  }
  return total;
}

}  // namespace lanewise::cli
