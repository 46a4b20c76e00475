#include "server/describe.h"

#include "kernels/expr/limits.h"
#include "kernels/ops/table.h"

namespace lanewise::server {

v1::ListOpsResponse DescribeOps() {
  v1::ListOpsResponse response;
  for (const auto& [name, function] : ops::AllFunctions()) {
    v1::Op& op = *response.add_ops();
    op.set_name(name);
    for (const std::string_view alias : function.aliases) op.add_aliases(alias);
    for (const ops::Form& form : function.forms) {
      v1::OpForm& message = *op.add_forms();
      message.set_signature(form.text);
      message.set_summary(form.op->summary);
      message.set_accuracy(ops::AccuracyText(*form.op));
      for (const DTypeInfo& info : kDTypes) {
        if (form.op->Takes(info.dtype)) message.add_dtypes(static_cast<v1::Dtype>(info.dtype));
      }
    }
  }
  return response;
}

v1::GetServerInfoResponse DescribeServer(const Engine& engine) {
  v1::GetServerInfoResponse response;
  response.set_version(LANEWISE_VERSION);
  response.set_memory_in_use_bytes(engine.memory.used());
  for (const std::unique_ptr<DeviceQueue>& queue : engine.placement.queues()) {
    if (!queue->health().ok()) continue;
    const DeviceInfo& info = queue->backend().info();
    v1::DeviceInfo& device = *response.add_devices();
    device.set_device(static_cast<v1::Device>(info.kind));
    device.set_name(info.name);
    device.set_workers(info.workers);
    device.set_memory_bytes(info.memory_bytes);
  }
  v1::Limits& limits = *response.mutable_limits();
  limits.set_memory_bytes(engine.limits.memory_bytes);
  limits.set_message_bytes(engine.limits.message_bytes);
  limits.set_expression_bytes(expr::kMaxExpressionBytes);
  limits.set_expression_ops(expr::kMaxOps);
  limits.set_expression_depth(expr::kMaxDepth);
  limits.set_inputs(expr::kMaxInputs);
  limits.set_outputs(expr::kMaxOutputs);
  limits.set_rank(kMaxRank);
  limits.set_work_elements(kMaxElements);
  limits.set_typed_values(kMaxTypedValues);
  limits.set_batch_requests(kMaxBatchRequests);
  limits.set_kept_tensors(kMaxKeptTensors);
  return response;
}

}  // namespace lanewise::server
