// Whether the server should get traffic, and whether it should be replaced.
#pragma once

#include <atomic>
#include <cstdint>

#include "server/placement.h"

namespace lanewise::server {

// Thread-safe.
class Health {
 public:
  enum class Stage : uint8_t { kUnready, kServing, kClosed };

  explicit Health(const Placement& placement) : placement_(placement) {}

  bool has_gpu() const { return placement_.WorkingGpus() > 0; }
  // Only a new process gets a lost GPU back.
  bool live() const { return !placement_.PrefersGpu() || has_gpu(); }
  bool ready() const { return stage_ == Stage::kServing && live(); }
  bool closed() const { return stage_ == Stage::kClosed; }

  void Enter(Stage stage) { stage_ = stage; }

 private:
  const Placement& placement_;
  std::atomic<Stage> stage_ = Stage::kUnready;
};

}  // namespace lanewise::server
