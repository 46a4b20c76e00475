#include "server/inference/json.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <optional>
#include <set>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "kernels/tensor/text.h"

namespace lanewise::server {
namespace {

// The library's position and cause, without its code before them or the file's bytes after.
std::string_view CauseOf(const Json::exception& error) {
  std::string_view text = error.what();
  text.remove_prefix(text.find(' ') + 1);
  return text.substr(0, text.find("; last read"));
}

absl::StatusOr<Json> ParseJson(std::FILE* file) {
  std::vector<std::set<std::string>> keys;  // Of each object that is open.
  std::optional<std::string> repeated;
  const auto watch = [&](int /*depth*/, Json::parse_event_t event, const Json& value) {
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(value.get<std::string>()).second) {
      repeated = value.get<std::string>();
    }
    return true;
  };
  try {
    Json json = Json::parse(file, watch, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    if (!repeated) return json;
  } catch (const Json::exception& error) {
    return absl::InvalidArgumentError(absl::StrCat("not JSON in UTF-8: ", CauseOf(error)));
  }
  return absl::InvalidArgumentError(
      absl::StrCat("an object has the key ", Quoted(*repeated), " twice"));
}

}  // namespace

absl::StatusOr<Json> ReadJsonFile(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (file == nullptr) return absl::ErrnoToStatus(errno, "cannot open it");
  const absl::Cleanup close = [file] { std::fclose(file); };
  absl::StatusOr<Json> json = ParseJson(file);
  if (std::ferror(file) != 0) return absl::ErrnoToStatus(errno, "cannot read it");
  return json;
}

absl::Status Expected(std::string_view what, const Json& found) {
  std::string text = found.is_array() ? "a list" : "an object";
  if (found.is_primitive()) {
    text = found.is_string() ? "the string " + Quoted(found.get<std::string>()) : found.dump();
  }
  return absl::InvalidArgumentError(absl::StrCat("expected ", what, ", but found ", text));
}

absl::Status CheckKeys(const Json& object, std::initializer_list<std::string_view> required,
                       std::initializer_list<std::string_view> optional) {
  std::vector<std::string_view> known = required;
  known.insert(known.end(), optional);
  const std::string keys = absl::StrJoin(known, ", ");
  if (!object.is_object()) return Expected("an object with the keys: " + keys, object);
  for (const auto& member : object.items()) {
    if (std::ranges::contains(known, member.key())) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("unknown key ", Quoted(member.key()), "; the keys are: ", keys));
  }
  for (const std::string_view key : required) {
    if (!object.contains(key)) return absl::InvalidArgumentError(Quoted(key) + " is missing");
  }
  return absl::OkStatus();
}

}  // namespace lanewise::server
