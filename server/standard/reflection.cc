#include "server/standard/reflection.h"

#include <utility>

#include "google/protobuf/descriptor.pb.h"
#include "server/standard/reflection.pb.h"
#include "server/standard/small_message.h"

namespace lanewise::server {
namespace {

using Question = grpc::reflection::v1::ServerReflectionRequest;
using Answer = grpc::reflection::v1::ServerReflectionResponse;

void AddWithImports(const google::protobuf::FileDescriptor& file, Answer& answer) {
  google::protobuf::FileDescriptorProto message;
  file.CopyTo(&message);
  answer.mutable_file_descriptor_response()->add_file_descriptor_proto(message.SerializeAsString());
  for (int i = 0; i < file.dependency_count(); ++i) AddWithImports(*file.dependency(i), answer);
}

// No message of the server's has extensions.
Answer AnswerTo(const Question& question, const std::vector<std::string>& services) {
  Answer answer;
  answer.set_valid_host(question.host());
  *answer.mutable_original_request() = question;
  const auto& pool = *google::protobuf::DescriptorPool::generated_pool();
  const std::string& type = question.all_extension_numbers_of_type();
  if (question.has_list_services()) {
    for (const std::string& name : services) {
      answer.mutable_list_services_response()->add_service()->set_name(name);
    }
  } else if (pool.FindMessageTypeByName(type) != nullptr) {
    answer.mutable_all_extension_numbers_response()->set_base_type_name(type);
  } else if (const auto* file =
                 question.has_file_by_filename()
                     ? pool.FindFileByName(question.file_by_filename())
                     : pool.FindFileContainingSymbol(question.file_containing_symbol())) {
    AddWithImports(*file, answer);
  } else {
    answer.mutable_error_response()->set_error_code(grpc::StatusCode::NOT_FOUND);
    answer.mutable_error_response()->set_error_message("there is no such file or symbol");
  }
  return answer;
}

class ReflectionCall final : public Call {
 public:
  ReflectionCall(const Engine& engine, grpc::CallbackServerContext& context,
                 const std::vector<std::string>& services)
      : Call(engine, context), services_(services) {
    const absl::Status access = CheckAccess();
    access.ok() ? ReadNext() : Finish(Conclude(access));
  }

 private:
  void ReadNext() {
    LimitTime(/*expendable=*/true);
    StartRead(&bytes_);
  }

  void OnWriteDone(bool ok) override { ok ? ReadNext() : Finish(Conclude(absl::CancelledError())); }

  void OnReadDone(bool ok) override {
    if (!ok) return Finish(Conclude(absl::OkStatus()));
    Question question;
    absl::Status status = DecodeSmall(bytes_, question);
    if (status.ok()) status = Encode(AnswerTo(question, services_), bytes_);
    status.ok() ? StartWrite(&bytes_) : Finish(Conclude(status));
  }

  const std::vector<std::string>& services_;
  grpc::ByteBuffer bytes_;
};

}  // namespace

std::unique_ptr<RawService> MakeReflectionService(const Engine& engine, std::string_view version,
                                                  std::vector<std::string> services) {
  auto service = std::make_unique<RawService>(
      absl::StrCat("grpc.reflection.", version, ".ServerReflection"), engine);
  service->Add("ServerReflectionInfo",
               [&engine, services = std::move(services)](grpc::CallbackServerContext* context) {
                 return new ReflectionCall(engine, *context, services);
               });
  return service;
}

}  // namespace lanewise::server
