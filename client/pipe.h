// Inputs and outputs that need not fit in memory. Both are called on gRPC's threads: one call at a
// time to the sources of an evaluation and, alongside, one at a time to its sink.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "absl/types/span.h"
#include "client/buffer_pool.h"
#include "kernels/tensor/tensor.h"

namespace lanewise::client {

struct Source {
  TensorSpec spec;
  // Gives `size` bytes from `offset`, both in whole elements. A retry starts again from 0.
  std::function<absl::StatusOr<absl::Cord>(size_t offset, size_t size)> read;
};

using Sources = std::map<std::string, Source>;

// What a sink is given counts only if the evaluation succeeds.
class Sink {
 public:
  virtual ~Sink() = default;

  // Called once, before any bytes.
  virtual absl::Status Begin(absl::Span<const TensorSpec> outputs) = 0;
  // The next bytes of an output, cut anywhere. There are never more than its spec says.
  virtual absl::Status Append(size_t output, const absl::Cord& bytes) = 0;
};

// Gathers the outputs in memory.
class TensorSink final : public Sink {
 public:
  // `pool` must last until Begin.
  explicit TensorSink(BufferPool* pool = nullptr) : pool_(pool) {}

  absl::Status Begin(absl::Span<const TensorSpec> outputs) override;
  absl::Status Append(size_t output, const absl::Cord& bytes) override;

  std::vector<Tensor>& tensors() { return tensors_; }

 private:
  BufferPool* pool_;
  std::vector<Tensor> tensors_;
  std::vector<std::byte*> ends_;
};

// Shares the buffer of a host tensor.
Source SourceOf(const Tensor& tensor);

}  // namespace lanewise::client
