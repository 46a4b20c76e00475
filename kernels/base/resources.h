// What this process may use of the machine, given its affinity mask and its control groups.
#pragma once

#include <cstdint>
#include <filesystem>

namespace lanewise {

// `root` is where /proc and /sys are found.

// At least 1. A fractional quota rounds up.
int AvailableCpus(const std::filesystem::path& root = "/");

uint64_t AvailableMemoryBytes(const std::filesystem::path& root = "/");

}  // namespace lanewise
