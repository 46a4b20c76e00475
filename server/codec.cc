#include "server/codec.h"

#include <cstdint>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status_macros.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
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
using google::protobuf::io::CodedOutputStream;

// Enough for a full batch. Even if each grows a hundredfold, that is some megabytes.
constexpr int64_t kMaxFields = 1 << 17;

// How one value of the field is written, packed or not.
WireFormatLite::WireType WireTypeOf(const FieldDescriptor& field) {
  return WireFormatLite::WireTypeForFieldType(static_cast<WireFormatLite::FieldType>(field.type()));
}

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
      ++(numbers && wire == WireTypeOf(*field) ? values_ : fields_);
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
    const WireFormatLite::WireType wire = WireTypeOf(field);
    if (wire == WireFormatLite::WIRETYPE_FIXED32 || wire == WireFormatLite::WIRETYPE_FIXED64) {
      values_ += length / (wire == WireFormatLite::WIRETYPE_FIXED32 ? 4 : 8);
      return Status().ok() && in_.Skip(length);
    }
    const CodedInputStream::Limit outer = in_.PushLimit(length);
    const bool whole = field.is_packable() ? CountVarints() : Count(*field.message_type());
    in_.PopLimit(outer);
    return whole;
  }

  bool CountVarints() {
    for (uint64_t value = 0; in_.BytesUntilLimit() > 0;) {
      ++values_;
      if (!in_.ReadVarint64(&value) || !Status().ok()) return false;
    }
    return true;
  }

  CodedInputStream in_;
  int64_t fields_ = 0;
  int64_t values_ = 0;
};

absl::Status Malformed(const google::protobuf::Message& message) {
  return absl::InvalidArgumentError(
      absl::StrCat("the bytes are not a valid ", message.GetTypeName()));
}

absl::Status CheckCounts(grpc::ByteBuffer& bytes, const google::protobuf::Message& message) {
  // A field takes at least two bytes, so a short message needs no count.
  if (bytes.Length() <= 2 * kMaxFields) return absl::OkStatus();
  grpc::ProtoBufferReader reader(&bytes);
  FieldCounter counter(&reader);
  if (counter.Count(*message.GetDescriptor())) return absl::OkStatus();
  return counter.Status().ok() ? Malformed(message) : counter.Status();
}

uint32_t TagOf(const RepeatedBytes& apart) {
  return WireFormatLite::MakeTag(apart.field_number, WireFormatLite::WIRETYPE_LENGTH_DELIMITED);
}

// Shares the entries of one field with `apart`, and copies the other fields to `rest`.
bool TakeApart(grpc::ProtoBufferReader& reader, RepeatedBytes& apart, std::string& rest) {
  CodedInputStream in(&reader);
  google::protobuf::io::StringOutputStream sink(&rest);
  CodedOutputStream out(&sink);
  while (const uint32_t tag = in.ReadTag()) {
    int length = 0;
    const bool whole = tag == TagOf(apart) ? in.ReadVarintSizeAsInt(&length) &&
                                                 in.ReadCord(&apart.entries.emplace_back(), length)
                                           : WireFormatLite::SkipField(&in, tag, &out);
    if (!whole) return false;
  }
  return in.ConsumedEntireMessage();
}

// Adds an entry's tag and length, then its bytes, which the slices share.
void AddEntry(uint32_t tag, const absl::Cord& entry, std::vector<grpc::Slice>& slices) {
  uint8_t head[16];
  uint8_t* end = CodedOutputStream::WriteTagToArray(tag, head);
  end = CodedOutputStream::WriteVarint64ToArray(entry.size(), end);
  slices.emplace_back(head, end - head);
  auto unsent = entry.char_begin();
  while (unsent != entry.char_end()) {
    const size_t size = absl::Cord::ChunkRemaining(unsent).size();
    auto* owner = new absl::Cord(absl::Cord::AdvanceAndRead(&unsent, size));
    slices.emplace_back(
        const_cast<char*>(owner->Flatten().data()), size,
        [](void* cord) { delete static_cast<absl::Cord*>(cord); }, owner);
  }
}

}  // namespace

absl::Status Encode(const google::protobuf::Message& message, grpc::ByteBuffer& bytes) {
  bool owned = false;
  return FromGrpc(
      grpc::SerializationTraits<google::protobuf::Message>::Serialize(message, &bytes, &owned));
}

absl::Status Decode(grpc::ByteBuffer& bytes, google::protobuf::Message& message) {
  const absl::Cleanup consume = [&] { bytes.Clear(); };
  ABSL_RETURN_IF_ERROR(CheckCounts(bytes, message));
  grpc::ProtoBufferReader reader(&bytes);
  const bool parsed = reader.status().ok() && message.ParseFromZeroCopyStream(&reader);
  return parsed ? absl::OkStatus() : Malformed(message);
}

absl::Status Encode(const google::protobuf::Message& message, const RepeatedBytes& apart,
                    grpc::ByteBuffer& bytes) {
  std::string rest;
  if (!message.SerializeToString(&rest)) return absl::InternalError("cannot encode the reply");
  std::vector<grpc::Slice> slices;
  slices.reserve(1 + 2 * apart.entries.size());
  slices.emplace_back(rest);
  for (const absl::Cord& entry : apart.entries) AddEntry(TagOf(apart), entry, slices);
  grpc::ByteBuffer(slices.data(), slices.size()).Swap(&bytes);
  return absl::OkStatus();
}

absl::Status Decode(grpc::ByteBuffer& bytes, google::protobuf::Message& message,
                    RepeatedBytes& apart) {
  const absl::Cleanup consume = [&] { bytes.Clear(); };
  ABSL_RETURN_IF_ERROR(CheckCounts(bytes, message));
  grpc::ProtoBufferReader reader(&bytes);
  std::string rest;
  const bool parsed =
      reader.status().ok() && TakeApart(reader, apart, rest) && message.ParseFromString(rest);
  return parsed ? absl::OkStatus() : Malformed(message);
}

}  // namespace lanewise::server
