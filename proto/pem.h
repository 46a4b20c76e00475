// Checks certificates and keys before gRPC gets them, which would fail each handshake instead.
#pragma once

#include <string>

#include "absl/status/status.h"

namespace lanewise {

// Whether `text` holds certificates, all whole.
absl::Status CheckCertificates(const std::string& text);

// Whether `key` is that of the first certificate in `chain`.
absl::Status CheckIdentity(const std::string& chain, const std::string& key);

}  // namespace lanewise
