#include "tests/faults/storm_calls.h"

#include "absl/log/absl_check.h"
#include "grpcpp/create_channel.h"

namespace lanewise::test {
namespace {

std::shared_ptr<grpc::Channel> Connect(const std::string& target) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetMaxReceiveMessageSize(-1);
  return grpc::CreateCustomChannel(target, grpc::InsecureChannelCredentials(), arguments);
}

// 0, step, 2 * step and so on.
v1::Tensor Ramp(int64_t count, int64_t step) {
  std::vector<int64_t> values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = i * step;
  v1::Tensor tensor;
  tensor.set_dtype(v1::DTYPE_INT64);
  tensor.add_shape(count);
  tensor.set_data({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(int64_t)});
  return tensor;
}

// `data` is what came in chunks.
void CheckResult(const v1::Result& result, const absl::Cord& expected, absl::Cord data = {}) {
  for (const v1::Tensor& output : result.response().outputs()) data.Append(output.data());
  using enum grpc::StatusCode;
  const int code = result.status().code();
  // A request that was cut short may be answered before its call ends. One on a stream may lack the
  // tensor of a refused Put.
  ABSL_CHECK(code == OK ? data == expected
                        : code == CANCELLED || code == DEADLINE_EXCEEDED || code == UNAVAILABLE ||
                              code == NOT_FOUND)
      << code << ": " << result.status().message();
}

// Operation 0 keeps 3, operation 1 multiplies `x` by it, and operation 2 drops it.
std::vector<v1::EvaluateStreamRequest> Script(const v1::Tensor& x) {
  std::vector<v1::EvaluateStreamRequest> messages(5);
  messages[0].mutable_put()->set_name("k");
  messages[0].mutable_put()->mutable_tensor()->add_int_values(3);
  v1::StreamEvaluate& evaluate = *messages[1].mutable_evaluate();
  evaluate.mutable_request()->set_expression("x * k");
  (*evaluate.mutable_kept_inputs())["k"] = "k";
  ((*evaluate.mutable_chunked_inputs())["x"] = x).clear_data();
  messages[2].mutable_chunk()->set_data(x.data().Subcord(0, 99));
  messages[3].mutable_chunk()->set_data(x.data().Subcord(99, x.data().size()));
  for (const int i : {2, 3}) messages[i].mutable_chunk()->set_input("x");
  for (const int i : {1, 2, 3}) messages[i].set_id(1);
  messages[4].set_id(2);
  messages[4].mutable_drop()->set_name("k");
  return messages;
}

}  // namespace

StormCalls::StormCalls(const std::string& target, std::mt19937& random)
    : random_(random), channel_(Connect(target)), stub_(channel_) {
  ABSL_CHECK(
      channel_->WaitForConnected(std::chrono::system_clock::now() + std::chrono::minutes(1)));
  const auto add = [&](const char* expression, int64_t count, v1::Device device) {
    Case& added = cases_.emplace_back(Case{.expected = Ramp(count, 3).data()});
    added.request.set_expression(expression);
    added.request.set_device(device);
    (*added.request.mutable_inputs())["x"] = Ramp(count, 1);
  };
  add("x * 3", 100, v1::DEVICE_UNSPECIFIED);
  add("x + x + x", 20, v1::DEVICE_CPU);
  add("x * 3 + amin(x)", 50, v1::DEVICE_UNSPECIFIED);
  add("x * 3 + amin(arange(600000))", 20, v1::DEVICE_CPU);  // In slices, on the pool.
  add("x * 3", 140'000, v1::DEVICE_UNSPECIFIED);
}

const StormCalls::Case& StormCalls::AnyCase() {
  return cases_[std::discrete_distribution({80, 80, 40, 3, 1})(random_)];
}

grpc::Status StormCalls::Unary(grpc::ClientContext& context) {
  const Case& chosen = AnyCase();
  v1::Result result;
  grpc::Status status = stub_.Evaluate(&context, chosen.request, result.mutable_response());
  if (status.ok()) CheckResult(result, chosen.expected);
  return status;
}

grpc::Status StormCalls::Batch(grpc::ClientContext& context) {
  std::vector<const Case*> chosen(random_() % 6);
  v1::EvaluateBatchRequest batch;
  for (const Case*& each : chosen) {
    each = &AnyCase();
    *batch.add_requests() = each->request;
  }
  v1::EvaluateBatchResponse reply;
  grpc::Status status = stub_.EvaluateBatch(&context, batch, &reply);
  if (!status.ok()) return status;
  ABSL_CHECK_EQ(reply.results_size(), batch.requests_size());
  for (int i = 0; i < reply.results_size(); ++i) CheckResult(reply.results(i), chosen[i]->expected);
  return status;
}

grpc::Status StormCalls::Stream(grpc::ClientContext& context) {
  const Case& chosen = AnyCase();
  const auto stream = stub_.EvaluateStream(&context);
  for (const v1::EvaluateStreamRequest& message : Script(chosen.request.inputs().at("x"))) {
    if (!stream->Write(message)) break;
  }
  stream->WritesDone();
  uint64_t answered = 0;
  absl::Cord chunks;
  for (v1::EvaluateStreamResponse reply; stream->Read(&reply);) {
    ABSL_CHECK_EQ(reply.id(), answered);
    chunks.Append(reply.chunk().data());
    if (!reply.has_result()) continue;
    const absl::Cord expected = answered++ == 1 ? chosen.expected : absl::Cord();
    CheckResult(reply.result(), expected, std::exchange(chunks, {}));
  }
  grpc::Status status = stream->Finish();
  ABSL_CHECK(!status.ok() || answered == 3);
  return status;
}

grpc::Status StormCalls::WatchHealth(grpc::ClientContext& context) {
  using grpc::internal::RpcMethod;
  const grpc::Slice nothing;
  const std::unique_ptr<grpc::ClientReader<grpc::ByteBuffer>> watch(
      grpc::internal::ClientReaderFactory<grpc::ByteBuffer>::Create(
          channel_.get(), RpcMethod("/grpc.health.v1.Health/Watch", RpcMethod::SERVER_STREAMING),
          &context, grpc::ByteBuffer(&nothing, 1)));
  for (grpc::ByteBuffer reply; watch->Read(&reply);) {
    grpc::Slice bytes;
    ABSL_CHECK(reply.DumpToSingleSlice(&bytes).ok());
    ABSL_CHECK_EQ(std::string(bytes.begin(), bytes.end()), "\x08\x01");  // SERVING
  }
  return watch->Finish();
}

}  // namespace lanewise::test
