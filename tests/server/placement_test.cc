#include "server/placement.h"

#include <utility>

#include "gmock/gmock.h"

namespace lanewise::server {
namespace {

// Compiles and finishes launches only when told to.
class FakeBackend final : public Backend {
 public:
  FakeBackend(DeviceKind kind, int milliseconds)
      : info_{kind, "fake", 2, 0, absl::Microseconds(200), absl::InfiniteDuration(), 2, 2},
        time_(absl::Milliseconds(milliseconds)) {}

  const DeviceInfo& info() const override { return info_; }
  absl::StatusOr<Buffer> AllocateHost(size_t bytes) override { return Buffer::OnHost(bytes); }
  absl::StatusOr<Buffer> AllocateResident(size_t bytes) override { return Buffer::OnHost(bytes); }
  absl::Status Copy(const std::byte*, std::byte*, size_t) override {
    return absl::UnimplementedError("fake");
  }
  Estimate EstimateFor(const expr::Plan&) const override { return {time_, time_}; }
  bool TryPrepare(Job&) override { return compiled; }
  void Prepare(Job&, Prepared prepared) override { compiles.push_back(std::move(prepared)); }
  void Launch(std::vector<Job*>, Finished finished) override {
    launches.push_back(std::move(finished));
  }

  void FinishAll() {
    while (!launches.empty()) {
      for (Finished& finished : std::exchange(launches, {})) std::move(finished)();
    }
  }

  bool compiled = true;
  std::vector<Prepared> compiles;
  std::vector<Finished> launches;

 private:
  const DeviceInfo info_;
  const absl::Duration time_;
};

class PlacementTest : public testing::Test {
 protected:
  struct Recorded : Task {
    void Finish(const Execution&) override { statuses->push_back(job.status.code()); }

    std::vector<absl::StatusCode>* statuses = nullptr;
  };

  // The first is the CPU's time.
  void Open(const std::vector<int>& milliseconds, bool prefer_gpu = false) {
    std::vector<std::unique_ptr<Backend>> backends;
    backends.reserve(milliseconds.size());
    for (const int time : milliseconds) {
      backends.emplace_back(fakes_.emplace_back(
          new FakeBackend(backends.empty() ? DeviceKind::kCpu : DeviceKind::kCuda, time)));
    }
    placement_.emplace(std::move(backends), prefer_gpu, absl::FailedPreconditionError("no driver"));
  }

  // Submits a task, and gives the position of its device.
  size_t Send(std::optional<DeviceKind> wanted = {}) {
    auto task = std::make_unique<Recorded>();
    task->statuses = &statuses_;
    task->interest = &interest_;
    DeviceQueue* queue = placement_->Choose(task->job, wanted).value();
    std::vector<std::unique_ptr<Task>> tasks;
    tasks.push_back(std::move(task));
    queue->Submit(std::move(tasks));
    return std::ranges::find(fakes_, &queue->backend()) - fakes_.begin();
  }

  void TearDown() override {
    for (FakeBackend* fake : fakes_) fake->FinishAll();
  }

  Interest interest_;
  std::vector<absl::StatusCode> statuses_;
  std::vector<FakeBackend*> fakes_;
  std::optional<Placement> placement_;
};

TEST_F(PlacementTest, SpreadsOverAllDevicesByFinishingTime) {
  Open({6, 10, 10});
  std::vector<size_t> chosen(5);
  for (size_t& device : chosen) device = Send();
  EXPECT_THAT(chosen, testing::ElementsAre(1, 2, 1, 2, 0));
}

TEST_F(PlacementTest, TheCpuServesWhileAKernelCompilesUnlessCudaIsAskedFor) {
  Open({100, 1});
  fakes_[1]->compiled = false;
  EXPECT_EQ(Send(), 0);
  EXPECT_EQ(Send(DeviceKind::kCuda), 1);
  EXPECT_EQ(Send(DeviceKind::kCuda), 1);
  EXPECT_TRUE(fakes_[1]->launches.empty());
  std::move(fakes_[1]->compiles[0])(absl::InternalError("did not compile"));
  std::move(fakes_[1]->compiles[1])(absl::OkStatus());
  fakes_[1]->FinishAll();
  EXPECT_THAT(statuses_, testing::ElementsAre(absl::StatusCode::kInternal, absl::StatusCode::kOk));
}

TEST_F(PlacementTest, ARequestOverridesThePreferredDevice) {
  Open({1, 100}, /*prefer_gpu=*/true);
  EXPECT_EQ(Send(), 1);
  EXPECT_EQ(Send(DeviceKind::kCpu), 0);
}

TEST_F(PlacementTest, SaysWhyThereIsNoGpu) {
  Open({1});
  Job job;
  EXPECT_EQ(placement_->Choose(job, DeviceKind::kCuda).status(),
            absl::FailedPreconditionError("the request asks for CUDA, but no driver"));
}

TEST_F(PlacementTest, AnExpiredRequestNeverLaunches) {
  Open({1});
  interest_.deadline = absl::UnixEpoch();
  Send();
  EXPECT_TRUE(fakes_[0]->launches.empty());
  EXPECT_THAT(statuses_, testing::ElementsAre(absl::StatusCode::kDeadlineExceeded));
}

}  // namespace
}  // namespace lanewise::server
