#include "tests/fuzz/stream_script.h"

#include <set>
#include <utility>

#include "absl/status/status_macros.h"
#include "proto/convert.h"
#include "tests/fuzz/generate.h"
#include "tests/fuzz/rig.h"

namespace lanewise::fuzz {
namespace {

// The bytes that are still to be sent of each input.
using Unsent = std::vector<std::pair<std::string, absl::Cord>>;

const char* AnyKeptName(Choices& choices) { return choices.Among({"a", "b", "a", "a"}); }

void ScriptPut(Choices& choices, ScriptedOperation& operation, Unsent& unsent) {
  v1::Put& put = *operation.whole.mutable_put();
  put.set_name(AnyKeptName(choices));
  put.set_device(choices.Among({v1::DEVICE_UNSPECIFIED, v1::DEVICE_CPU}));
  *put.mutable_tensor() = choices.OneIn(8) ? LargeTensor(choices) : AnyTensor(choices);
  v1::Put& sent = *operation.messages.emplace_back(operation.whole).mutable_put();
  if (IsTyped(put.tensor()) || choices.OneIn(2)) return;
  sent.set_chunked(true);
  sent.mutable_tensor()->clear_data();
  unsent.emplace_back(put.name(), put.tensor().data());
}

void ScriptEvaluate(Choices& choices, ScriptedOperation& operation, Unsent& unsent) {
  v1::StreamEvaluate& whole = *operation.whole.mutable_evaluate();
  *whole.mutable_request() = AnyRequest(choices, choices.OneIn(8));
  if (choices.OneIn(4)) whole.add_keep(AnyKeptName(choices));
  if (choices.OneIn(16)) whole.add_keep(AnyKeptName(choices));
  for (const char* name : {"x", "y"}) {
    if (!choices.OneIn(4)) continue;
    whole.mutable_request()->mutable_inputs()->erase(name);
    (*whole.mutable_kept_inputs())[name] = AnyKeptName(choices);
  }
  v1::StreamEvaluate& sent = *operation.messages.emplace_back(operation.whole).mutable_evaluate();
  auto& inputs = *sent.mutable_request()->mutable_inputs();
  for (const char* name : {"x", "y"}) {
    if (!inputs.contains(name) || IsTyped(inputs[name]) || choices.OneIn(3)) continue;
    unsent.emplace_back(name, inputs[name].data());
    inputs[name].clear_data();
    (*sent.mutable_chunked_inputs())[name] = inputs[name];
    inputs.erase(name);
  }
}

void ScriptChunks(Choices& choices, ScriptedOperation& operation, Unsent unsent) {
  while (!unsent.empty()) {
    const auto input = unsent.begin() + choices.Below(unsent.size());
    absl::Cord& bytes = input->second;
    const size_t size = choices.Among<size_t>({bytes.size(), 7, bytes.size() / 2, 200'001});
    v1::EvaluateStreamRequest& message = operation.messages.emplace_back();
    message.mutable_chunk()->set_input(input->first);
    message.mutable_chunk()->set_data(bytes.Subcord(0, size));
    bytes.RemovePrefix(message.chunk().data().size());
    if (bytes.empty()) unsent.erase(input);
  }
}

void Botch(Choices& choices, ScriptedOperation& operation) {
  operation.botched = true;
  auto& messages = operation.messages;
  if (messages.size() > 1 && choices.OneIn(2)) return messages.pop_back();
  v1::InputChunk& extra = *messages.emplace_back().mutable_chunk();
  extra.set_input(choices.Among({"x", "a", "\x01\n"}));
  extra.set_data("?");
  // In the place of the last, so that no other bytes end up where they do not belong.
  if (messages.size() > 2 && extra.input() == "\x01\n") messages.erase(messages.end() - 2);
}

ScriptedOperation AnyOperation(Choices& choices, bool first) {
  ScriptedOperation operation;
  Unsent unsent;
  const size_t kind = first && choices.OneIn(2) ? 8 : choices.Below(16);
  if (kind < 8) {
    ScriptEvaluate(choices, operation, unsent);
  } else if (kind < 12) {
    ScriptPut(choices, operation, unsent);
  } else {
    if (kind < 14) operation.whole.mutable_fetch()->set_name(AnyKeptName(choices));
    if (kind == 14) operation.whole.mutable_drop()->set_name(AnyKeptName(choices));
    operation.messages = {operation.whole};
  }
  ScriptChunks(choices, operation, std::move(unsent));
  if (choices.OneIn(16)) Botch(choices, operation);
  return operation;
}

}  // namespace

std::vector<ScriptedOperation> AnyScript(Choices& choices) {
  std::vector<ScriptedOperation> script(choices.Among({1, 2, 4, 6, 8, 20}));
  for (size_t id = 0; id < script.size(); ++id) {
    script[id] = AnyOperation(choices, id == 0);
    for (v1::EvaluateStreamRequest& message : script[id].messages) message.set_id(id);
  }
  return script;
}

absl::StatusOr<std::vector<Tensor>> StreamModel::Find(const std::string& name) const {
  if (!kept_.contains(name)) return absl::NotFoundError("it is not kept");
  return std::vector{kept_.at(name)};
}

absl::StatusOr<std::vector<Tensor>> StreamModel::ForeseeEvaluate(
    const v1::StreamEvaluate& evaluate) const {
  v1::EvaluateRequest request = evaluate.request();
  for (const auto& [input, name] : evaluate.kept_inputs()) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<Tensor> kept, Find(name));
    ToMessage(kept[0], &(*request.mutable_inputs())[input]);
  }
  ABSL_ASSIGN_OR_RETURN(std::vector<Tensor> outputs, Reference(request));
  const std::set names(evaluate.keep().begin(), evaluate.keep().end());
  if (names.empty()) return outputs;
  if (std::ssize(names) == evaluate.keep_size() && names.size() == outputs.size()) return outputs;
  return absl::InvalidArgumentError("the names to keep do not fit the outputs");
}

absl::StatusOr<std::vector<Tensor>> StreamModel::ForeseeFetch(const std::string& name) const {
  ABSL_ASSIGN_OR_RETURN(std::vector<Tensor> kept, Find(name));
  if (kept[0].spec.dtype != DType::kBool) return kept;
  // Every true comes back as 1.
  v1::StreamEvaluate truth;
  truth.mutable_request()->set_expression("x != 0");
  (*truth.mutable_kept_inputs())["x"] = name;
  return ForeseeEvaluate(truth);
}

absl::StatusOr<std::vector<Tensor>> StreamModel::Foresee(
    const v1::EvaluateStreamRequest& operation) const {
  if (operation.has_evaluate()) return ForeseeEvaluate(operation.evaluate());
  if (operation.has_put()) return std::vector{FromMessage(operation.put().tensor()).value()};
  if (operation.has_fetch()) return ForeseeFetch(operation.fetch().name());
  if (operation.has_drop()) return Find(operation.drop().name());
  return absl::InvalidArgumentError("there is no operation");
}

void StreamModel::Commit(const v1::EvaluateStreamRequest& operation,
                         const std::vector<Tensor>& outputs) {
  if (operation.has_put()) kept_[operation.put().name()] = outputs[0];
  if (operation.has_drop()) kept_.erase(operation.drop().name());
  for (int i = 0; i < operation.evaluate().keep_size(); ++i) {
    kept_[operation.evaluate().keep(i)] = outputs[i];
  }
}

}  // namespace lanewise::fuzz
