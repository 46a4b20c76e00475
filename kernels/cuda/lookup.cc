#include "kernels/cuda/lookup.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "kernels/cuda/check.h"
#include "kernels/cuda/codegen.h"
#include "kernels/cuda/device/table.cuh"
#include "kernels/cuda/nvrtc.h"
#include "kernels/cuda/sweep.h"

namespace lanewise::cuda {
namespace {

constexpr size_t kTableBytes = device::kLookupEntries * sizeof(uint16_t);

size_t DenseLoad(const KernelShape& shape) {
  return std::ranges::find(shape.access, Access::kDense) - shape.access.begin();
}

// Empty if the function depends on other tensors too.
std::string FunctionOf(const expr::Pass& pass) {
  if (pass.loads.size() > 1) return "";
  std::string function = pass.structure;
  for (const expr::Element& constant : pass.constants) {
    function.append(reinterpret_cast<const char*>(constant.data()), constant.size());
  }
  return function;
}

absl::StatusOr<Buffer> Zeros(size_t bytes) {
  void* memory = nullptr;
  ABSL_RETURN_IF_ERROR(Check(cudaMalloc(&memory, bytes)));
  Buffer buffer = {{static_cast<std::byte*>(memory), cudaFree}, bytes, {}};
  ABSL_RETURN_IF_ERROR(Check(cudaMemset(memory, 0, bytes)));
  return buffer;
}

}  // namespace

absl::StatusOr<std::vector<Lookup>> Lookup::Make(const cudaDeviceProp& properties, int count) {
  if (properties.sharedMemPerBlockOptin <= kTableBytes) return std::vector<Lookup>(count);
  Lookup lookup;
  lookup.blocks_ = properties.multiProcessorCount;
  ABSL_ASSIGN_OR_RETURN(const std::string cubin,
                        CompileToCubin(LookupSource(), 10 * properties.major + properties.minor));
  ABSL_ASSIGN_OR_RETURN(lookup.function_, Function::Load(cubin));
  ABSL_RETURN_IF_ERROR(Check(cudaFuncSetAttribute(
      lookup.function_.handle, cudaFuncAttributeMaxDynamicSharedMemorySize, kTableBytes)));
  ABSL_ASSIGN_OR_RETURN(lookup.patterns_, Zeros(kTableBytes));
  std::vector<uint16_t> patterns(device::kLookupEntries);
  for (uint32_t i = 0; i < patterns.size(); ++i) patterns[i] = device::PlacesInTable(i);
  ABSL_RETURN_IF_ERROR(
      Check(cudaMemcpy(lookup.patterns_.data(), patterns.data(), kTableBytes, cudaMemcpyDefault)));
  std::vector<Lookup> lookups(count, lookup);
  for (Lookup& each : lookups) {
    ABSL_ASSIGN_OR_RETURN(each.table_, Zeros(kTableBytes + 2 * sizeof(uint32_t)));
  }
  ABSL_RETURN_IF_ERROR(Check(cudaDeviceSynchronize()));
  return lookups;
}

bool Lookup::Suits(const Kernel& kernel, const expr::PassPlan& planned,
                   absl::Span<const Buffer> slots) const {
  // What memory hides of a pass's cost, and the work that pays for a table.
  constexpr int64_t kHiddenCost = 24;
  constexpr int64_t kWorthATable = 1 << 27;
  const expr::Pass& pass = *planned.pass;
  const auto& access = kernel.shape.access;
  if (blocks_ == 0 || planned.elements < 8 * device::kLookupEntries ||
      planned.elements * (pass.cost - kHiddenCost) < kWorthATable || kernel.layout.fault >= 0 ||
      planned.reduced_columns > 0 || pass.stores.size() != 1 || pass.stores[0].step != 1 ||
      std::ranges::count(access, Access::kDense) != 1 ||
      std::ranges::contains(access, Access::kStrided)) {
    return false;
  }
  const size_t load = DenseLoad(kernel.shape);
  // Another load of the same tensor would read the patterns too.
  return SizeOf(pass.loads[load].dtype) == 2 && SizeOf(pass.code.back().dtype) == 2 &&
         std::ranges::count(planned.load_slots, planned.load_slots[load]) == 1 &&
         slots[planned.load_slots[load]].IsOnGpu() && slots[planned.store_slots[0]].IsOnGpu();
}

absl::Status Lookup::FillTable(const Kernel& kernel, const expr::PassPlan& planned,
                               absl::Span<const Buffer> slots) {
  expr::PassPlan every = planned;
  every.elements = device::kLookupEntries;
  every.shape = {every.elements};
  std::vector<Buffer> stand_ins(slots.begin(), slots.end());
  stand_ins[planned.load_slots[DenseLoad(kernel.shape)]] = patterns_;
  stand_ins[planned.store_slots[0]] = table_;
  Sweep sweep(kernel);
  ABSL_RETURN_IF_ERROR(sweep.Add(every, stand_ins, nullptr));
  return sweep.Launch();
}

absl::Status Lookup::Enqueue(const Kernel& kernel, const expr::PassPlan& planned,
                             absl::Span<const Buffer> slots) {
  if (std::string function = FunctionOf(*planned.pass);
      function.empty() || function != tabulated_) {
    tabulated_.clear();
    ABSL_RETURN_IF_ERROR(FillTable(kernel, planned, slots));
    tabulated_ = std::move(function);
  }
  std::array addresses = {table_.data(), slots[planned.load_slots[DenseLoad(kernel.shape)]].data(),
                          slots[planned.store_slots[0]].data()};
  int64_t count = planned.elements;
  const auto address = [&](size_t i) { return static_cast<void*>(&addresses[i]); };
  std::array<void*, 5> arguments = {address(0), address(1), address(2), &count, &counter_};
  ABSL_RETURN_IF_ERROR(
      Check(cudaLaunchKernel(function_.handle, dim3(blocks_), dim3(device::kLookupThreads),
                             arguments.data(), kTableBytes, cudaStreamPerThread)));
  counter_ ^= 1;
  return absl::OkStatus();
}

}  // namespace lanewise::cuda
