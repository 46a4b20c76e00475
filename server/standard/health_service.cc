#include "server/standard/health_service.h"

#include <algorithm>
#include <utility>

#include "kernels/tensor/text.h"
#include "proto/status.h"
#include "server/standard/health.pb.h"
#include "server/standard/small_message.h"

namespace lanewise::server {

// Probes and watches would drown the calls of users, so the metrics leave these out.
class HealthService::HealthCall final : public RawReactor, private Gate::Visitor {
 public:
  using Reply = grpc::health::v1::HealthCheckResponse;

  HealthCall(HealthService& service, const Engine& engine, grpc::CallbackServerContext& context,
             bool watch)
      : service_(service),
        health_(engine.health),
        watchdog_(engine.watchdog),
        context_(context),
        watch_(watch),
        client_(absl::HashOf(context.peer())) {
    service_.gate_.Enter(*this, client_);
  }

  // With the service's lock held. Gives whether the watch goes on.
  bool Update(bool stop) {
    if (!writing_ && StatusNow() != reply_.status()) {
      writing_ = true;
      StartWrite(EncodeStatus());
    }
    if (stop) Finish({grpc::StatusCode::UNAVAILABLE, "the server is stopping"});
    return !stop;
  }

 private:
  void OnAdmitted() override { StartRead(&request_); }

  // With no slot to read the name in, the whole server's status is the best answer.
  void OnExpelled(const absl::Status& reason) override {
    if (!absl::IsUnavailable(reason)) return Finish(ToGrpc(reason));
    watch_ ? DeclineWatch() : Answer();
  }

  void OnReadDone(bool ok) override {
    if (const Gate::Slot slot = service_.gate_.EndRead(*this, 0); slot == nullptr) return;
    if (std::exchange(has_request_, true)) {
      return ok ? Finish({grpc::StatusCode::INVALID_ARGUMENT, "a watch has only one request"})
                : Answer();
    }
    grpc::health::v1::HealthCheckRequest request;
    const absl::Status decoded = DecodeSmall(request_, request);
    name_ = request.service();
    if (!decoded.ok()) return Finish(ToGrpc(decoded));
    // A watch reads to the end, since gRPC would keep whatever follows for as long as it lasts.
    watch_ ? service_.gate_.Enter(*this, client_) : Answer();
  }

  // Clients take this status as leave to go on without a watch.
  void DeclineWatch() {
    Finish({grpc::StatusCode::UNIMPLEMENTED, "the server has too many watches"});
  }

  void Answer() {
    if (watch_) return BeginWatch();
    if (StatusNow() != Reply::SERVICE_UNKNOWN) {
      watchdog_.Watch(context_, /*expendable=*/true);
      return StartWriteAndFinish(EncodeStatus(), {}, grpc::Status::OK);
    }
    Finish({grpc::StatusCode::NOT_FOUND, "there is no service named " + Quoted(name_)});
  }

  void BeginWatch() {
    const Lock lock(service_.mutex_);
    if (cancelled_) return Finish(grpc::Status::CANCELLED);
    if (service_.watches_.size() >= service_.max_watches_) return DeclineWatch();
    if (Update(service_.stopped_)) service_.watches_.insert(this);
  }

  Reply::ServingStatus StatusNow() const {
    if (name_ == kGpu) return health_.has_gpu() ? Reply::SERVING : Reply::NOT_SERVING;
    if (!name_.empty() && !std::ranges::contains(service_.services_, name_)) {
      return Reply::SERVICE_UNKNOWN;
    }
    return health_.ready() ? Reply::SERVING : Reply::NOT_SERVING;
  }

  const grpc::ByteBuffer* EncodeStatus() {
    reply_.set_status(StatusNow());
    Encode(reply_, bytes_).IgnoreError();
    return &bytes_;
  }

  void OnWriteDone(bool /*ok*/) override {
    const Lock lock(service_.mutex_);
    writing_ = false;
  }

  void OnCancel() override {
    const Lock lock(service_.mutex_);
    cancelled_ = true;
    if (service_.watches_.erase(this) > 0) Finish(grpc::Status::CANCELLED);
  }

  void OnDone() override {
    watchdog_.Forget(context_);
    delete this;
  }

  HealthService& service_;
  const Health& health_;
  Watchdog& watchdog_;
  grpc::CallbackServerContext& context_;
  const bool watch_;
  const size_t client_;
  bool has_request_ = false;
  std::string name_;
  grpc::ByteBuffer request_;
  Reply reply_;
  grpc::ByteBuffer bytes_;
  bool writing_ = false;
  bool cancelled_ = false;
};

HealthService::HealthService(const Engine& engine, std::vector<std::string> services,
                             size_t max_watches)
    : RawService("grpc.health.v1.Health", engine),
      services_(std::move(services)),
      max_watches_(max_watches) {
  for (const bool watch : {false, true}) {
    Add(watch ? "Watch" : "Check", [this, &engine, watch](grpc::CallbackServerContext* context) {
      return new HealthCall(*this, engine, *context, watch);
    });
  }
}

void HealthService::Update() {
  gate_.ExpelOverdue();
  const Lock lock(mutex_);
  absl::erase_if(watches_, [stop = stopped_](HealthCall* watch) { return !watch->Update(stop); });
}

void HealthService::Stop() {
  {
    const Lock lock(mutex_);
    stopped_ = true;
  }
  Update();
}

}  // namespace lanewise::server
