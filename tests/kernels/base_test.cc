#include <filesystem>
#include <fstream>

#include "kernels/base/lru_cache.h"
#include "kernels/base/resources.h"
#include "tests/kernels/fixture.h"

namespace lanewise::test {
namespace {

TEST(LruCache, ForgetsTheLeastRecentlyUsed) {
  LruCache<int> cache(10);
  cache.Insert("a", 1, 4);
  cache.Insert("b", 2, 4);
  EXPECT_EQ(*cache.Find("a"), 1);
  cache.Insert("c", 3, 4);
  EXPECT_EQ(cache.Find("b"), nullptr);
  EXPECT_EQ(*cache.Find("a"), 1);
  cache.Insert("too heavy", 4, 11);
  EXPECT_EQ(cache.counts().entries, 0);
}

class Resources : public testing::Test {
 protected:
  void Write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories((root_ / path).parent_path());
    std::ofstream(root_ / path) << text;
  }
  void TearDown() override { std::filesystem::remove_all(root_); }

  const std::filesystem::path root_ =
      absl::StrCat(testing::TempDir(), "lanewise-", std::random_device()());
};

TEST_F(Resources, TakeTheTightestLimitOfAnyAncestor) {
  Write("proc/self/cgroup", "0::/pod/container\n");
  Write("sys/fs/cgroup/pod/cpu.max", "50000 100000\n");
  Write("sys/fs/cgroup/pod/memory.max", "max\n");
  Write("sys/fs/cgroup/pod/container/cpu.max", "max 100000\n");
  Write("sys/fs/cgroup/pod/container/memory.max", "268435456\n");
  EXPECT_EQ(AvailableCpus(root_), 1);
  EXPECT_EQ(AvailableMemoryBytes(root_), 268435456);
}

TEST_F(Resources, ReadTheFirstVersionOfControlGroups) {
  const int unlimited = AvailableCpus(root_);
  Write("proc/self/cgroup", "4:cpu,cpuacct:/docker/1\n3:memory:/docker/1\n");
  Write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  Write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(AvailableCpus(root_), unlimited);
  Write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
  Write("sys/fs/cgroup/memory/memory.limit_in_bytes", "1048576\n");
  EXPECT_EQ(AvailableCpus(root_), 1);
  EXPECT_EQ(AvailableMemoryBytes(root_), 1048576);
}

}  // namespace
}  // namespace lanewise::test
