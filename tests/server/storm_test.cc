// Calls with deadlines and cancellations within 2 ms go from many threads through the gate, the
// budget, placement, the queues and the CPU pool, while the GPUs fail. It is meant for
// ThreadSanitizer, so its own counters are relaxed: they must not order what the code under test
// leaves unordered.
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <map>
#include <random>
#include <thread>

#include "absl/status/status_macros.h"
#include "gtest/gtest.h"
#include "kernels/backend/evaluate.h"
#include "kernels/base/memory_budget.h"
#include "kernels/cpu/backend.h"
#include "kernels/cpu/scalar.h"
#include "server/gate.h"
#include "server/placement.h"
#include "tests/faults/fake_gpu.h"

namespace lanewise::server {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

// What a call asks for: `id` times the sum of the integers below `terms`.
struct Order {
  static Order Any(int64_t id, std::mt19937& random) {
    const auto one_in = [&](unsigned count) { return random() % count == 0; };
    const auto soon = [&] { return absl::Now() + absl::Microseconds(random() % 2000); };
    Order order{.id = id, .terms = one_in(50) ? 1'000'000 : one_in(4) ? 20'000 : 4};
    order.bytes = random() % (100 << 10);
    if (one_in(2)) order.device = one_in(4) ? DeviceKind::kCuda : DeviceKind::kCpu;
    if (one_in(2)) order.deadline = soon();
    if (one_in(2)) order.cancel_at = soon();
    order.stalls = one_in(100);
    return order;
  }

  int64_t id;
  int64_t terms;
  size_t bytes = 0;
  std::optional<DeviceKind> device;
  absl::Time deadline = absl::InfiniteFuture();
  absl::Time cancel_at = absl::InfiniteFuture();
  bool stalls = false;  // Its message never arrives.
};

struct Parts {
  explicit Parts(int64_t calls) : finishes(calls) {}

  std::vector<std::unique_ptr<Backend>> MakeBackends() {
    std::vector<std::unique_ptr<Backend>> backends;
    backends.push_back(cpu::MakeBackend({.threads = 3}).value());
    for (const test::Faults& each : faults) backends.push_back(test::MakeFakeGpu(each, SIZE_MAX));
    return backends;
  }

  std::vector<std::atomic<int>> finishes;  // By id.
  std::array<std::atomic<int64_t>, 17> by_status = {};
  std::atomic<int> open = 0;
  std::array<test::Faults, 2> faults;
  Gate gate{
      {.spare_slots = 2, .max_wait = absl::Milliseconds(20), .max_read = absl::Milliseconds(2)}};
  expr::Compiler compiler{cpu::EvaluateScalar};
  MemoryBudget memory{1 << 20};
  Placement placement{MakeBackends(), /*prefer_gpu=*/true, absl::OkStatus()};
  std::optional<ThreadPool> network{std::in_place, "network", 3};
};

// Goes the way of a unary call. As there, it is freed once it has finished and no read is under
// way.
class StormCall final : private Gate::Visitor {
 public:
  StormCall(Parts& parts, const Order& order) : parts_(parts), order_(order) {
    interest_->deadline = order.deadline;
  }

  static std::shared_ptr<Interest> Start(Parts& parts, const Order& order, size_t client) {
    auto owner = std::make_shared<StormCall>(parts, order);
    StormCall& call = *owner;
    std::shared_ptr<Interest> interest = call.interest_;
    call.self_ = std::move(owner);
    parts.open.fetch_add(1, kRelaxed);
    parts.gate.Enter(call, client);
    return interest;
  }

 private:
  struct Work final : Task {
    void Finish(const Execution& /*execution*/) override {
      if (job.status.ok()) call->CheckSum(job.buffers[1]);
      memory.ShrinkTo(0);
      call->Finish(job.status);
    }

    StormCall* call = nullptr;
    MemoryBudget::Grant memory;
  };

  void OnExpelled(const absl::Status& reason) override { Finish(reason); }
  void OnAdmitted() override {
    if (!order_.stalls) parts_.network->Post([self = self_] { self->OnReadDone(); });
  }

  void OnReadDone() {
    Gate::Slot slot = parts_.gate.EndRead(*this, order_.bytes * 4);
    if (slot == nullptr) return;
    auto work = std::make_unique<Work>();
    const absl::StatusOr<DeviceQueue*> queue = Admit(*work);
    slot.reset();
    if (!queue.ok()) return Finish(queue.status());
    std::vector<std::unique_ptr<Task>> tasks;
    tasks.push_back(std::move(work));
    (*queue)->Submit(std::move(tasks), /*more_coming=*/order_.id % 2 == 0);
  }

  absl::StatusOr<DeviceQueue*> Admit(Work& work) {
    const Placement& placement = parts_.placement;
    const NamedTensor x{"x", Tensor::OnHost({DType::kInt64}).value()};
    std::memcpy(x.tensor.buffer.data(), &order_.id, sizeof(order_.id));
    const std::string text = absl::StrCat("sum(arange(", order_.terms, ") * x)");
    work.job =
        std::move(*MakeJob(parts_.compiler, placement.cpu().backend(), {text, {&x, 1}}).value());
    work.call = this;
    work.interest = interest_.get();
    ABSL_ASSIGN_OR_RETURN(work.memory, parts_.memory.Reserve(order_.bytes));
    ABSL_ASSIGN_OR_RETURN(DeviceQueue * queue, placement.Choose(work.job, order_.device));
    ABSL_RETURN_IF_ERROR(queue->CheckWait(work.job.plan, absl::Milliseconds(2)));
    work.fallback = placement.FallbackOf(*queue, order_.device);
    return queue;
  }

  void CheckSum(const Buffer& output) const {
    int64_t sum = 0;
    std::memcpy(&sum, output.data(), sizeof(sum));
    EXPECT_EQ(sum, order_.terms * (order_.terms - 1) / 2 * order_.id);
  }

  void Finish(const absl::Status& status) {
    const std::shared_ptr<StormCall> self = std::move(self_);
    // Only a call that must have a GPU sees its failure.
    if (absl::IsInternal(status) || absl::IsFailedPrecondition(status)) {
      EXPECT_EQ(order_.device, DeviceKind::kCuda) << status;
    }
    parts_.by_status[static_cast<size_t>(status.code())].fetch_add(1, kRelaxed);
    parts_.finishes[order_.id].fetch_add(1, kRelaxed);
    parts_.open.fetch_sub(1, kRelaxed);
  }

  Parts& parts_;
  const Order order_;
  const std::shared_ptr<Interest> interest_ = std::make_shared<Interest>();
  std::shared_ptr<StormCall> self_;
};

class StormTest : public testing::Test {
 protected:
  static constexpr int kClients = 4;

  static void Pause() { std::this_thread::sleep_for(std::chrono::microseconds(50)); }

  void RunClient(int client) {
    std::mt19937 random(client);
    std::multimap<absl::Time, std::shared_ptr<Interest>> cancellations;
    for (int64_t id = 0; id < calls_;) {
      while (!cancellations.empty() && cancellations.begin()->first <= absl::Now()) {
        cancellations.extract(cancellations.begin()).mapped()->cancelled = true;
      }
      if (parts_.open.load(kRelaxed) >= 32) {
        Pause();
      } else if (id = next_id_.fetch_add(1, kRelaxed); id < calls_) {
        InjectFaults(id);
        const Order order = Order::Any(id, random);
        std::shared_ptr<Interest> interest = StormCall::Start(parts_, order, client);
        if (order.cancel_at == absl::InfiniteFuture()) continue;
        cancellations.emplace(order.cancel_at, std::move(interest));
      }
    }
  }

  void InjectFaults(int64_t id) {
    const int64_t percent = id * 100 / calls_;
    parts_.faults[0].compile.store(percent / 10 == 2, kRelaxed);
    if (percent == 60) parts_.faults[0].fatal.store(true, kRelaxed);
    if (percent == 80) parts_.faults[1].fatal.store(true, kRelaxed);
  }

  // What the server's tickers do.
  void Tick(const std::stop_token& stop) {
    for (int tick = 0; !stop.stop_requested(); ++tick, Pause()) {
      parts_.gate.ExpelOverdue();
      if (tick % 16 != 0) continue;
      parts_.gate.ShedWaiting();
      parts_.gate.ShedRead();
      for (const std::unique_ptr<DeviceQueue>& gpu : parts_.placement.gpus()) gpu->Probe();
    }
  }

  void Rage() {
    const std::jthread ticker([this](const std::stop_token& stop) { Tick(stop); });
    std::vector<std::jthread> clients(kClients);
    for (int i = 0; i < kClients; ++i) clients[i] = std::jthread([this, i] { RunClient(i); });
    clients.clear();
    while (parts_.open.load(kRelaxed) > 0) Pause();
  }

  const char* const given_ = std::getenv("LANEWISE_STORM_CALLS");
  const int64_t calls_ = given_ == nullptr ? 10'000 : std::stoll(given_);
  std::atomic<int64_t> next_id_ = 0;
  Parts parts_{calls_};
};

TEST_F(StormTest, EveryCallFinishesOnceAndHoldsNothingAfterwards) {
  Rage();
  parts_.network.reset();
  EXPECT_EQ(std::ranges::count_if(parts_.finishes, [](int count) { return count == 1; }), calls_);
  EXPECT_EQ(parts_.gate.counts().taken, 0);
  EXPECT_EQ(parts_.gate.counts().waiting, 0);
  EXPECT_EQ(parts_.memory.used(), 0);
  EXPECT_GT(parts_.placement.gpus()[0]->fallbacks(), 0);
  EXPECT_FALSE(parts_.placement.gpus()[0]->health().ok());
  using enum absl::StatusCode;
  for (const absl::StatusCode code : {kOk, kCancelled, kDeadlineExceeded, kUnavailable}) {
    const int64_t count = parts_.by_status[static_cast<size_t>(code)];
    EXPECT_GT(count, 0) << code;
    RecordProperty(absl::StatusCodeToString(code), count);
  }
}

}  // namespace
}  // namespace lanewise::server
