// `lanewise ops` and `lanewise info`.
#include <algorithm>
#include <iostream>
#include <string_view>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "client/cli/commands.h"
#include "client/cli/io/print.h"
#include "client/client.h"
#include "kernels/tensor/text.h"
#include "lanewise/v1/tensor_service.pb.h"

namespace lanewise::cli {
namespace {

// Such as "float32" for DTYPE_FLOAT32.
std::string PlainName(std::string_view enumerator) {
  return absl::AsciiStrToLower(enumerator.substr(enumerator.find('_') + 1));
}

void PrintField(std::string_view label, std::string_view value) {
  if (!value.empty()) std::cout << absl::StrFormat("%-20s %s\n", label, value);
}

// That of the form for floats, if there is one.
std::string_view SummaryOf(const v1::Op& op) {
  for (const v1::OpForm& form : op.forms()) {
    if (std::ranges::contains(form.dtypes(), v1::DTYPE_FLOAT32)) return form.summary();
  }
  return op.forms().empty() ? std::string_view() : op.forms(0).summary();
}

void PrintList(const v1::ListOpsResponse& table) {
  size_t width = 0;
  for (const v1::Op& op : table.ops()) width = std::max(width, op.name().size());
  for (const v1::Op& op : table.ops()) {
    std::cout << absl::StrFormat("%-*s  %s", width, op.name(), SummaryOf(op));
    if (!op.aliases().empty()) std::cout << " (also " << absl::StrJoin(op.aliases(), ", ") << ')';
    std::cout << '\n';
  }
}

void PrintOp(const v1::Op& op) {
  const auto append_dtype = [](std::string* out, int dtype) {
    out->append(PlainName(v1::Dtype_Name(dtype)));
  };
  for (const v1::OpForm& form : op.forms()) {
    std::cout << form.signature() << '\n';
    PrintField("  summary", form.summary());
    PrintField("  dtypes", absl::StrJoin(form.dtypes(), " ", append_dtype));
    PrintField("  accuracy", form.accuracy());
  }
  PrintField("aliases", absl::StrJoin(op.aliases(), " "));
}

absl::Status NoSuchOp(const v1::ListOpsResponse& table, const std::string& name) {
  std::vector<std::string_view> similar;
  for (const v1::Op& op : table.ops()) {
    if (absl::StrContainsIgnoreCase(op.name(), name)) similar.push_back(op.name());
  }
  return absl::NotFoundError(absl::StrCat(
      "no op is named ", Quoted(name), "; ",
      similar.empty() ? "`lanewise ops` lists them" : "try " + absl::StrJoin(similar, ", ")));
}

void PrintDevice(const v1::DeviceInfo& device) {
  std::string text = absl::StrCat(device.name(), ", ", device.workers(),
                                  device.device() == v1::DEVICE_CPU ? " thread" : " stream",
                                  device.workers() == 1 ? "" : "s");
  if (device.memory_bytes() > 0) absl::StrAppend(&text, ", ", BytesText(device.memory_bytes()));
  PrintField(PlainName(v1::Device_Name(device.device())), text);
}

// Goes by the message's descriptor, so that a new limit needs no change here.
void PrintLimits(const v1::Limits& limits) {
  using Field = google::protobuf::FieldDescriptor;
  const google::protobuf::Reflection& reflection = *v1::Limits::GetReflection();
  std::vector<const Field*> fields;
  reflection.ListFields(limits, &fields);
  std::cout << "limits\n";
  for (const Field* field : fields) {
    const bool wide = field->cpp_type() == Field::CPPTYPE_UINT64;
    if (!wide && field->cpp_type() != Field::CPPTYPE_UINT32) continue;
    const uint64_t value =
        wide ? reflection.GetUInt64(limits, field) : reflection.GetUInt32(limits, field);
    std::string_view name = field->name();
    const bool in_bytes = absl::ConsumeSuffix(&name, "_bytes");
    PrintField("  " + absl::StrReplaceAll(name, {{"_", " "}}),
               in_bytes ? BytesText(value) : absl::StrCat(value));
  }
}

}  // namespace

absl::Status Ops(const client::ConnectionOptions& connection, const std::string& name) {
  ABSL_ASSIGN_OR_RETURN(const client::Client server,
                        client::Client::Connect(connection, kInteractive));
  ABSL_ASSIGN_OR_RETURN(const v1::ListOpsResponse table, server.ListOps());
  if (name.empty()) {
    PrintList(table);
    return absl::OkStatus();
  }
  const auto op = std::ranges::find_if(table.ops(), [&name](const v1::Op& candidate) {
    return candidate.name() == name || std::ranges::contains(candidate.aliases(), name);
  });
  if (op == table.ops().end()) return NoSuchOp(table, name);
  PrintOp(*op);
  return absl::OkStatus();
}

absl::Status Info(const client::ConnectionOptions& connection) {
  ABSL_ASSIGN_OR_RETURN(const client::Client server,
                        client::Client::Connect(connection, kInteractive));
  ABSL_ASSIGN_OR_RETURN(const v1::GetServerInfoResponse info, server.GetServerInfo());
  PrintField("version", info.version());
  for (const v1::DeviceInfo& device : info.devices()) PrintDevice(device);
  PrintField("memory in use", BytesText(info.memory_in_use_bytes()));
  PrintLimits(info.limits());
  return absl::OkStatus();
}

}  // namespace lanewise::cli
