// gRPC's health service. It needs no token, so the library's own would let anyone make the server
// buffer messages without bound. This one reads behind a small gate of its own.
#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "server/raw_service.h"

namespace lanewise::server {

// Thread-safe. It outlives its calls.
class HealthService final : public RawService {
 public:
  // The name under which it tells whether a GPU works.
  static constexpr std::string_view kGpu = "lanewise.cuda";

  // Each of `services` is as ready as the whole server.
  HealthService(const Engine& engine, std::vector<std::string> services, size_t max_watches);

  // Tells watchers of changes, and ends stalled reads. To be called often.
  void Update() ABSL_LOCKS_EXCLUDED(mutex_);

  // Ends every watch, now and from now on.
  void Stop() ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  class HealthCall;

  const std::vector<std::string> services_;
  const size_t max_watches_;
  Gate gate_{{.slots = 2,
              .slots_for_one_client = 1,
              .max_waiting = 32,
              .max_wait = absl::Milliseconds(50),
              .max_read = absl::Seconds(1)}};
  // Also guards the state of the watches.
  Mutex mutex_;
  absl::flat_hash_set<HealthCall*> watches_ ABSL_GUARDED_BY(mutex_);
  bool stopped_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace lanewise::server
