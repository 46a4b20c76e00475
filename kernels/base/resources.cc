#include "kernels/base/resources.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/strings/str_split.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

// The folders of this process's groups and of their ancestors, each of which may set a limit: in
// the unified hierarchy, and in the first version's hierarchy for `controller`.
std::vector<fs::path> GroupFolders(const fs::path& root, std::string_view controller) {
  std::vector<fs::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    const std::vector<std::string_view> controllers = absl::StrSplit(fields[1], ',');
    if (!fields[1].empty() && !std::ranges::contains(controllers, controller)) continue;
    folders.push_back(root / "sys/fs/cgroup" / fields[1]);
    for (const fs::path& part : fs::path(fields[2]).relative_path()) {
      folders.push_back(folders.back() / part);
    }
  }
  return folders;
}

// The number at `position` in a file; 0 if it is missing or says that there is no limit.
double NumberIn(const fs::path& file, int position = 0) {
  std::ifstream in(file);
  double number = 0;
  for (int i = 0; i <= position; ++i) in >> number;
  return in ? std::max(number, 0.0) : 0;
}

void LowerTo(double limit, double& value) {
  if (limit > 0) value = std::min(value, limit);
}

}  // namespace

int AvailableCpus(const fs::path& root) {
  cpu_set_t mask;
  double cpus = sched_getaffinity(0, sizeof(mask), &mask) == 0
                    ? CPU_COUNT(&mask)
                    : std::thread::hardware_concurrency();
  for (const fs::path& group : GroupFolders(root, "cpu")) {
    LowerTo(NumberIn(group / "cpu.max") / NumberIn(group / "cpu.max", 1), cpus);
    LowerTo(NumberIn(group / "cpu.cfs_quota_us") / NumberIn(group / "cpu.cfs_period_us"), cpus);
  }
  return std::max(1, static_cast<int>(std::ceil(cpus)));
}

uint64_t AvailableMemoryBytes(const fs::path& root) {
  auto bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const fs::path& group : GroupFolders(root, "memory")) {
    LowerTo(NumberIn(group / "memory.max"), bytes);
    LowerTo(NumberIn(group / "memory.limit_in_bytes"), bytes);
  }
  return static_cast<uint64_t>(bytes);
}

}  // namespace lanewise
