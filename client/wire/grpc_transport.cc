#include "client/wire/grpc_transport.h"

#include <algorithm>
#include <limits>
#include <memory>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/wire/messages.h"
#include "client/wire/session.h"
#include "google/protobuf/arena.h"
#include "grpcpp/channel.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/impl/proto_utils.h"
#include "proto/status.h"

namespace lanewise::client {
namespace {

using google::protobuf::Arena;

// An arena whose first block holds the messages of `requests` usual calls.
google::protobuf::ArenaOptions ArenaFor(size_t requests) {
  google::protobuf::ArenaOptions options;
  options.start_block_size = 512 * (requests + 1);
  options.max_block_size = std::max(options.max_block_size, options.start_block_size);
  return options;
}

// Copies the inputs into one slice, which for small ones is quicker than a slice for each.
grpc::ByteBuffer SerialiseBatch(absl::Span<const Request* const> requests) {
  Arena arena(ArenaFor(requests.size()));
  auto& batch = *Arena::Create<v1::EvaluateBatchRequest>(&arena);
  for (const Request* request : requests) Encode(*request, batch.add_requests());
  const grpc::Slice slice(batch.ByteSizeLong());
  std::ignore = batch.SerializeWithCachedSizesToArray(const_cast<uint8_t*>(slice.begin()));
  return {&slice, 1};
}

std::vector<Outcome> Only(Outcome outcome) {
  std::vector<Outcome> outcomes;
  outcomes.push_back(std::move(outcome));
  return outcomes;
}

std::vector<Outcome> AllFail(Outcome failure, size_t count) {
  failure.shared = count > 1;
  return {count, failure};
}

std::vector<Outcome> OutcomesIn(const v1::EvaluateResponse& response, size_t /*count*/) {
  return Only({Decode(response)});
}

std::vector<Outcome> OutcomesIn(const v1::EvaluateBatchResponse& response, size_t count) {
  if (std::cmp_not_equal(response.results_size(), count)) {
    return AllFail({Unreadable("it does not have a result for each request")}, count);
  }
  std::vector<Outcome> outcomes;
  outcomes.reserve(count);
  for (const v1::Result& result : response.results()) {
    outcomes.push_back(result.status().code() == 0 ? Outcome{Decode(result.response())}
                                                   : FailureIn(result.status()));
  }
  return outcomes;
}

}  // namespace

// What gRPC uses while a unary call is in flight.
struct GrpcTransport::UnaryState {
  UnaryState(size_t count, Done callback) : arena(ArenaFor(count)), done(std::move(callback)) {}

  Arena arena;
  Done done;
  grpc::ClientContext context;
  grpc::ByteBuffer request;
};

absl::Status Serialise(const Request& request, grpc::ByteBuffer& bytes) {
  v1::EvaluateRequest message;
  Encode(request, &message);
  if (const size_t size = message.ByteSizeLong(); size > std::numeric_limits<int>::max()) {
    return absl::ResourceExhaustedError(
        absl::StrCat("a request of ", size, " bytes is over the 2 GiB that a message can hold"));
  }
  bool owned = false;
  return FromGrpc(
      grpc::SerializationTraits<v1::EvaluateRequest>::Serialize(message, &bytes, &owned));
}

GrpcTransport::GrpcTransport(std::vector<Connection> connections, size_t chunk_bytes,
                             BufferPool& pool)
    : connections_(std::move(connections)),
      chunk_bytes_(chunk_bytes),
      pool_(pool),
      calls_(connections_.size()) {}

GrpcTransport::~GrpcTransport() {
  const absl::MutexLock lock(mutex_, absl::Condition(this, &GrpcTransport::IsIdle));
}

void GrpcTransport::Send(Route route, absl::Span<const Request* const> requests,
                         absl::Time deadline, Done done) {
  if (route == Route::kStream) return CallOnStream(*requests[0], deadline, std::move(done));
  if (route == Route::kBatch) {
    grpc::ByteBuffer bytes = SerialiseBatch(requests);
    return Call<v1::EvaluateBatchResponse>("/lanewise.v1.TensorService/EvaluateBatch", bytes,
                                           requests.size(), deadline, std::move(done));
  }
  grpc::ByteBuffer bytes;
  if (const absl::Status status = Serialise(*requests[0], bytes); !status.ok()) {
    return std::move(done)(Only({status}));
  }
  Call<v1::EvaluateResponse>("/lanewise.v1.TensorService/Evaluate", bytes, 1, deadline,
                             std::move(done));
}

template <class Response>
void GrpcTransport::Call(const std::string& method, grpc::ByteBuffer& bytes, size_t count,
                         absl::Time deadline, Done done) {
  const size_t index = Acquire();
  // gRPC copies its callback, so that cannot own the state.
  auto* const state = new UnaryState(count, std::move(done));
  auto* const response = Arena::Create<Response>(&state->arena);
  state->request.Swap(&bytes);
  const auto finish = [this, index, state, response, count](const grpc::Status& status) {
    std::vector<Outcome> outcomes =
        status.ok() ? OutcomesIn(*response, count)
                    : AllFail(connections_[index].Failure(status, state->context), count);
    Done callback = std::move(state->done);
    delete state;
    // First, so that the calls which follow from this one find its connection free.
    Release(index);
    std::move(callback)(std::move(outcomes));
  };
  grpc::TemplatedGenericStub<grpc::ByteBuffer, Response>(
      connections_[index].Prepare(state->context, deadline))
      .UnaryCall(&state->context, method, {}, &state->request, response, finish);
}

void GrpcTransport::CallOnStream(const Request& request, absl::Time deadline, Done done) {
  const size_t index = Acquire();
  const std::shared_ptr<Session> session =
      Session::Open(connections_[index], deadline, [this, index] { Release(index); });
  auto sink = std::make_unique<TensorSink>(&pool_);
  Sink* const outputs = sink.get();
  session->Run(
      Upload::OfEvaluation({}, request, {}, chunk_bytes_), outputs,
      [session, sink = std::move(sink), done = std::move(done)](Session::Ending ending) mutable {
        session->Close();
        absl::StatusOr<Reply>& reply = ending.outcome.reply;
        if (reply.ok()) reply->outputs = std::move(sink->tensors());
        std::move(done)(Only(std::move(ending.outcome)));
      });
}

size_t GrpcTransport::Acquire() {
  const absl::MutexLock lock(mutex_);
  const auto least = std::ranges::min_element(calls_);
  ++*least;
  return least - calls_.begin();
}

void GrpcTransport::Release(size_t connection) {
  const absl::MutexLock lock(mutex_);
  --calls_[connection];
}

bool GrpcTransport::IsIdle() const { return std::ranges::max(calls_) == 0; }

}  // namespace lanewise::client
