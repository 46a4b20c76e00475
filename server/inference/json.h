// Strict reading of JSON that people write: a mistake gets a message, never a default.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "nlohmann/json.hpp"

namespace lanewise::server {

using Json = nlohmann::json;

// Comments are allowed, and a key that is twice in an object is not.
absl::StatusOr<Json> ReadJsonFile(const std::string& path);

// Such as "expected a list, but found '3'".
absl::Status Expected(std::string_view what, const Json& found);

// That `object` is one, with every key of `required` and no others but `optional`.
absl::Status CheckKeys(const Json& object, std::initializer_list<std::string_view> required,
                       std::initializer_list<std::string_view> optional = {});

}  // namespace lanewise::server
