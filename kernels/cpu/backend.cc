#include "kernels/cpu/backend.h"

#include <algorithm>
#include <utility>

#include "absl/status/status_macros.h"
#include "kernels/base/resources.h"
#include "kernels/base/thread_pool.h"
#include "kernels/cpu/cost.h"
#include "kernels/cpu/executor.h"

namespace lanewise::cpu {
namespace {

// Set while a launch's callback runs. What that launches goes to the pool, so that a chain of
// launches neither grows the stack nor keeps a caller's thread.
thread_local bool in_callback = false;

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Target& target, int threads)
      : target_(target),
        info_{.kind = DeviceKind::kCpu,
              .name = std::string(target.name()),
              .workers = threads,
              .longest_short = kSliceTime,
              .longest_long = absl::Milliseconds(200),
              .short_launches = threads,
              // They take turns in slices, so a new one starts even while others run.
              .long_launches = 4 * threads,
              .borrows_caller = true},
        pool_("lanewise-cpu", threads) {}

  const DeviceInfo& info() const override { return info_; }

  absl::StatusOr<Buffer> AllocateHost(size_t bytes) override { return Buffer::OnHost(bytes); }
  absl::StatusOr<Buffer> AllocateResident(size_t bytes) override { return Buffer::OnHost(bytes); }
  absl::Status Copy(const std::byte* from, std::byte* to, size_t bytes) override {
    std::copy_n(from, bytes, to);
    return absl::OkStatus();
  }

  Estimate EstimateFor(const expr::Plan& plan) const override {
    const absl::Duration work = WorkOf(target_, plan);
    return {work, work <= kSliceTime ? work : std::max(kSliceTime, work / info_.workers)};
  }

  bool TryPrepare(Job& /*job*/) override { return true; }
  void Prepare(Job& /*job*/, Prepared prepared) override { std::move(prepared)(absl::OkStatus()); }

  void Launch(std::vector<Job*> jobs, Finished finished) override {
    absl::Duration work;
    for (const Job* job : jobs) work += WorkOf(target_, job->plan);
    if (work > kSliceTime) return LaunchInSlices(jobs, std::move(finished));
    auto run = [this, jobs = std::move(jobs), finished = std::move(finished)]() mutable {
      for (Job* job : jobs) Execute(target_, *job);
      in_callback = true;
      std::move(finished)();
      in_callback = false;
    };
    if (in_callback) return pool_.Post(std::move(run));
    run();
  }

 private:
  void LaunchInSlices(const std::vector<Job*>& jobs, Finished finished) {
    // Runs when its last owner lets go.
    const std::shared_ptr<void> last(
        nullptr, [finished = std::make_shared<Finished>(std::move(finished))](void*) {
          std::move (*finished)();
        });
    for (Job* job : jobs) ExecuteInSlices(target_, pool_, *job, [last] {});
  }

  const Target& target_;
  const DeviceInfo info_;
  ThreadPool pool_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Backend>> MakeBackend(const Options& options) {
  ABSL_ASSIGN_OR_RETURN(const Target* target, Target::Named(options.target));
  return std::make_unique<CpuBackend>(*target,
                                      options.threads > 0 ? options.threads : AvailableCpus());
}

}  // namespace lanewise::cpu
