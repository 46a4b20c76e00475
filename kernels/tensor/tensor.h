// Buffers that know where they live, and dense tensors over them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "kernels/tensor/shape.h"

namespace lanewise {

struct Location {
  enum class Kind : uint8_t {
    kHost,    // Only the CPU reaches it.
    kPinned,  // Host memory that every GPU reaches too.
    kDevice,  // Only the GPU numbered `gpu` reaches it.
  };

  Kind kind = Kind::kHost;
  int gpu = 0;

  friend bool operator==(const Location&, const Location&) = default;
};

// A block of memory. Copies share it, and the last one frees it.
class Buffer {
 public:
  // Every allocator aligns buffers to at least this.
  static constexpr size_t kAlignment = 64;

  // Uninitialised host memory.
  static absl::StatusOr<Buffer> OnHost(size_t size);

  Buffer() = default;
  Buffer(std::shared_ptr<std::byte> memory, size_t size, Location location)
      : memory_(std::move(memory)), size_(size), location_(location) {}

  std::byte* data() const { return memory_.get(); }
  size_t size() const { return size_; }
  Location location() const { return location_; }
  bool IsOnGpu() const { return location_.kind == Location::Kind::kDevice; }

 private:
  std::shared_ptr<std::byte> memory_;
  size_t size_ = 0;
  Location location_;
};

// Row-major elements that fill `buffer`.
struct Tensor {
  // With uninitialised elements.
  static absl::StatusOr<Tensor> OnHost(TensorSpec spec);

  TensorSpec spec;
  Buffer buffer;
};

}  // namespace lanewise
