#include "support/fixture.hpp"
#include "support/threads.hpp"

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
