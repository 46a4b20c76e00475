// lanewise-storm TARGET CALLS: makes that many hasty calls, each with a deadline or a cancellation
// within 2 ms or both, and beside them patient ones. Prints "midway" when half have begun, and at
// the end lines such as "hasty CANCELLED 12".
#include <atomic>
#include <chrono>
#include <iostream>
#include <thread>

#include "absl/log/absl_check.h"
#include "absl/status/status.h"
#include "kernels/base/thread_pool.h"
#include "tests/faults/storm_calls.h"

namespace lanewise::test {
namespace {

constexpr int kHastyClients = 4;
constexpr std::array kKinds = {&StormCalls::Unary, &StormCalls::Batch, &StormCalls::Stream,
                               &StormCalls::WatchHealth};

using ByStatus = std::array<std::atomic<int64_t>, grpc::StatusCode::UNAUTHENTICATED + 1>;

void Print(const char* who, const ByStatus& counts) {
  for (size_t code = 0; code < counts.size(); ++code) {
    if (counts[code] == 0) continue;
    std::cout << who << " " << static_cast<absl::StatusCode>(code) << " " << counts[code] << "\n";
  }
}

class Storm {
 public:
  Storm(std::string target, int64_t calls) : target_(std::move(target)), calls_(calls) {}

  void Run() {
    std::vector<std::jthread> clients(1 + kHastyClients);
    clients[0] = std::jthread([this] { BePatient(); });
    for (int i = 1; i <= kHastyClients; ++i) clients[i] = std::jthread([this, i] { Hurry(i); });
    clients.clear();
    Print("hasty", hasty_);
    Print("patient", patient_);
  }

 private:
  void Hurry(int seed) {
    std::mt19937 random(seed);
    StormCalls calls(target_, random);
    const auto soon = [&] {
      return std::chrono::system_clock::now() + std::chrono::microseconds(random() % 2000);
    };
    for (int64_t id = begun_++; id < calls_; id = begun_++) {
      if (id == calls_ / 2) std::cout << "midway\n" << std::flush;
      const auto context = std::make_shared<grpc::ClientContext>();
      if (id % 3 != 0) context->set_deadline(soon());
      if (id % 3 != 1) {
        cancellers_.Post([context, time = soon()] {
          std::this_thread::sleep_until(time);
          context->TryCancel();
        });
      }
      const auto kind = kKinds[std::discrete_distribution({5, 2, 2, 1})(random)];
      ++hasty_[(calls.*kind)(*context).error_code()];
    }
  }

  void BePatient() {
    std::mt19937 random;
    StormCalls calls(target_, random);
    do {
      grpc::ClientContext context;
      context.set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(2));
      ++patient_[(calls.*kKinds[random() % 3])(context).error_code()];
    } while (begun_ < calls_);
  }

  const std::string target_;
  const int64_t calls_;
  std::atomic<int64_t> begun_ = 0;
  ByStatus hasty_ = {};
  ByStatus patient_ = {};
  ThreadPool cancellers_{"cancel", 4 * kHastyClients};
};

}  // namespace
}  // namespace lanewise::test

int main(int argc, char** argv) {
  ABSL_CHECK_EQ(argc, 3) << "usage: lanewise-storm TARGET CALLS";
  lanewise::test::Storm(argv[1], std::stoll(argv[2])).Run();
}
