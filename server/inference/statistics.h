// Counts and times of one model's requests, from which perf_analyzer reports the server's side.
#pragma once

#include <cstdint>

#include "absl/time/time.h"
#include "inference/grpc_service.pb.h"
#include "kernels/base/mutex.h"
#include "lanewise/v1/tensor_service.pb.h"

namespace lanewise::server {

// Thread-safe.
class Statistics {
 public:
  // When a request passed each stage.
  struct Stages {
    absl::Time read;
    absl::Time admitted;
    absl::Time evaluated;
  };

  // For a request that ends now.
  void CountSuccess(const Stages& stages, const v1::Execution& execution)
      ABSL_LOCKS_EXCLUDED(mutex_);
  void CountFailure(const Stages& stages) ABSL_LOCKS_EXCLUDED(mutex_);

  // Fills all but the name and the version.
  void Report(inference::ModelStatistics& message) const ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  mutable Mutex mutex_;
  inference::InferStatistics times_ ABSL_GUARDED_BY(mutex_);
  double launches_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Time latest_ ABSL_GUARDED_BY(mutex_) = absl::UnixEpoch();
};

}  // namespace lanewise::server
