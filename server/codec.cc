#include "server/codec.h"

#include <cstdint>

#include "absl/cleanup/cleanup.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"
#include "grpcpp/impl/proto_utils.h"
#include "grpcpp/support/proto_buffer_reader.h"
#include "kernels/expr/limits.h"
#include "proto/status.h"
#include "server/limits.h"

namespace lanewise::server {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedInputStream;

// Enough for a full batch. Even if each grows a hundredfold, that is some megabytes.
constexpr int64_t kMaxFields = 1 << 17;

// Walks over the wire format, and stops once a count is over its limit.
class FieldCounter {
 public:
  explicit FieldCounter(google::protobuf::io::ZeroCopyInputStream* stream) : in_(stream) {}

  // False if it stopped early.
  bool Count(const Descriptor& type) {
    while (const uint32_t tag = in_.ReadTag()) {
      const FieldDescriptor* field = type.FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
      const WireFormatLite::WireType wire = WireFormatLite::GetTagWireType(tag);
      const bool delimited = wire == WireFormatLite::WIRETYPE_LENGTH_DELIMITED;
      const bool numbers = field != nullptr && field->is_packable();
      ++(numbers && !delimited ? values_ : fields_);
      if (!Status().ok() || wire == WireFormatLite::WIRETYPE_START_GROUP) return false;
      const bool nested =
          delimited && field != nullptr && (numbers || field->message_type() != nullptr);
      if (!(nested ? CountInside(*field) : WireFormatLite::SkipField(&in_, tag))) return false;
    }
    return true;
  }

  absl::Status Status() const {
    if (fields_ > kMaxFields) return expr::OverLimit("the message", kMaxFields, "fields");
    // The sizes of shapes are among them.
    if (values_ > kMaxTypedValues + kMaxFields) {
      return expr::OverLimit("the message", kMaxTypedValues, "typed values");
    }
    return absl::OkStatus();
  }

 private:
  bool CountInside(const FieldDescriptor& field) {
    int length = 0;
    if (!in_.ReadVarintSizeAsInt(&length)) return false;
    if (field.type() == FieldDescriptor::TYPE_DOUBLE) {
      values_ += length / static_cast<int>(sizeof(double));
      return Status().ok() && in_.Skip(length);
    }
    const CodedInputStream::Limit outer = in_.PushLimit(length);
    bool whole = field.message_type() == nullptr || Count(*field.message_type());
    for (uint64_t value = 0;
         whole && field.message_type() == nullptr && in_.BytesUntilLimit() > 0;) {
      ++values_;
      whole = in_.ReadVarint64(&value) && Status().ok();
    }
    in_.PopLimit(outer);
    return whole;
  }

  CodedInputStream in_;
  int64_t fields_ = 0;
  int64_t values_ = 0;
};

absl::Status Malformed(const google::protobuf::Message& message) {
  return absl::InvalidArgumentError(
      absl::StrCat("the bytes are not a valid ", message.GetTypeName()));
}

}  // namespace

absl::Status Encode(const google::protobuf::Message& message, grpc::ByteBuffer& bytes) {
  bool owned = false;
  return FromGrpc(
      grpc::SerializationTraits<google::protobuf::Message>::Serialize(message, &bytes, &owned));
}

absl::Status Decode(grpc::ByteBuffer& bytes, google::protobuf::Message& message) {
  const absl::Cleanup consume = [&] { bytes.Clear(); };
  // A field takes at least two bytes, so a short message needs no count.
  if (bytes.Length() > 2 * kMaxFields) {
    grpc::ProtoBufferReader reader(&bytes);
    FieldCounter counter(&reader);
    if (!counter.Count(*message.GetDescriptor())) {
      return counter.Status().ok() ? Malformed(message) : counter.Status();
    }
  }
  grpc::ProtoBufferReader reader(&bytes);
  const bool parsed = reader.status().ok() && message.ParseFromZeroCopyStream(&reader);
  return parsed ? absl::OkStatus() : Malformed(message);
}

}  // namespace lanewise::server
