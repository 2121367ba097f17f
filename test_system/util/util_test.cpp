#include "support/files.hpp"
#include "support/fixture.hpp"
#include "support/threads.hpp"

#include <lafem/util/control_group.hpp>
#include <lafem/util/crowding.hpp>
#include <lafem/util/parallel.hpp>
#include <lafem/util/shuffle.hpp>

#include <algorithm>
#include <numeric>

namespace lafem::test {
namespace {

TEST(Parallel, RangesCoverEachIndexOnce) {
  const Threads threads(3);
  std::vector<int> visits(1000);
  detail::parallel_ranges(1000, 64, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) ++visits[i];
  });
  EXPECT_THAT(visits, testing::Each(1));
}

TEST(Parallel, TheFirstFailingTaskIsReported) {
  const Threads threads(3);
  const auto task = [](Index i) {
    if (i >= 40) throw ArgumentError("task " + std::to_string(i));
  };
  EXPECT_THAT([&] { detail::parallel_for(99, detail::Schedule::dynamic, task); }, fails_with("task 40"));
}

TEST(Crowding, HalvesTheThreadsWhileStallsTakeMuchOfTheTime) {
  detail::Crowding crowding;
  double now = 100;
  const auto stall = [&](int times, double seconds, double between) {
    for (int k = 0; k < times; ++k) crowding.note(seconds, now += between + seconds);
    return crowding.threads(8, now);
  };
  EXPECT_EQ(stall(1, 1.0, 1), 8);
  EXPECT_EQ(stall(1000, 3e-3, 0.02), 8);
  EXPECT_EQ(stall(1000, 1e-4, 0), 8);
  EXPECT_EQ(stall(4, 3e-3, 1e-4), 4);
  EXPECT_EQ(stall(40, 3e-3, 1e-4), 1);
  EXPECT_EQ(crowding.threads(8, now + 1), 8);
}

TEST(ControlGroups, GiveTheirTightestLimitsInEitherVersion) {
  const auto limits = [](const std::map<std::string, std::string>& files) {
    const TemporaryFolder root;
    for (const auto& [name, text] : files) {
      const std::string path = name == "cgroup" ? "proc/self/cgroup" : "sys/fs/cgroup/" + name;
      std::filesystem::create_directories((root / path).parent_path());
      root.write(path, text);
    }
    const detail::ControlGroup group(root.path());
    return std::pair(group.cores().value_or(-1), group.memory_headroom().value_or(-1));
  };
  using Limits = std::pair<Index, Index>;
  EXPECT_EQ(limits({{"cgroup", "0::/job/step\n"},
                    {"job/step/cpu.max", "max 100000"},
                    {"job/cpu.max", "250000 100000"},
                    {"job/step/memory.max", "9000"},
                    {"job/memory.max", "5000"},
                    {"job/memory.stat", "anon 1000\nfile 3000"}}),
            Limits(3, 4000));
  EXPECT_EQ(limits({{"cgroup", "5:cpu,cpuacct:/docker/1\n4:memory:/docker/1\n3:cpuset:/\n"},
                    {"cpu/cpu.cfs_quota_us", "200000"},
                    {"cpu/cpu.cfs_period_us", "100000"},
                    {"memory/memory.limit_in_bytes", "7000"},
                    {"memory/memory.stat", "rss 5\ntotal_rss 500"}}),
            Limits(2, 6500));
  EXPECT_EQ(limits({{"cgroup", "0::/\n"}, {"memory.max", "max"}}), Limits(-1, -1));
}

TEST(Shuffle, IsAPermutationThatMovesFar) {
  for (const Index size : {1, 2, 5, 64, 65, 1000}) {
    std::vector<Index> identity(size);
    std::iota(identity.begin(), identity.end(), 0);
    std::vector<Index> image(size);
    std::ranges::transform(identity, image.begin(), detail::Shuffle(size));
    EXPECT_TRUE(std::ranges::is_permutation(image, identity)) << size;
    if (size < 1000) continue;
    Index distance = 0;
    for (const Index i : identity) distance += std::abs(image[i] - i);
    EXPECT_GT(distance / size, size / 4);  // a third of the size is expected
  }
}

}  // namespace
}  // namespace lafem::test
