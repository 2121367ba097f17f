// The pure parts of the dense operations: panels, tilings and overlap.
#include "support/fixture.hpp"

#include <lafem/arch/dense/panels.hpp>
#include <lafem/arch/out_of_core/tiling.hpp>

#include <random>
#include <set>

namespace lafem::detail {
namespace {

TEST(Panels, CutTheSameWayInBothDirections) {
  std::vector<Range> lines;
  for (const Panel panel : Panels({10, 8}, 3, Direction::backward)) lines.push_back(panel.lines);
  EXPECT_THAT(lines, testing::ElementsAre(Range{16, 2}, Range{13, 3}, Range{10, 3}));
  EXPECT_THAT((Panels({10, 8}, 3)[1]), testing::FieldsAre(Range{13, 3}, Range{10, 3}, Range{16, 2}));
  EXPECT_THAT((Panels({10, 8}, 3, Direction::backward)[1]),
              testing::FieldsAre(Range{13, 3}, Range{16, 2}, Range{10, 3}));
  EXPECT_EQ(Panels({4, 0}, 3).size(), 0);
}

/// Visits the panels, and checks for each line that those it depends on in other panels are done, or are not.
void expect_order(Side side, Uplo shape, Direction direction, bool needs_done, Index order, Index width) {
  std::vector<bool> done(order);
  for (const Panel panel : Panels({0, order}, width, direction)) {
    for (Index other = 0; other < order; ++other) {
      if (other >= panel.lines.first && other < panel.lines.end()) continue;
      const auto [row, column] =
          side == Side::left ? std::pair(panel.lines.first, other) : std::pair(other, panel.lines.first);
      const bool coupled = shape == Uplo::lower ? row > column : row < column;
      const Range inputs = needs_done ? panel.visited : panel.ahead;
      ASSERT_EQ(coupled, other >= inputs.first && other < inputs.end());
      ASSERT_EQ(done[other], coupled == needs_done);
    }
    for (Index line = panel.lines.first; line < panel.lines.end(); ++line) done[line] = true;
  }
  EXPECT_THAT(done, testing::Each(true));
}

TEST(Panels, ProductsReadOldLinesAndSolvesNewOnes) {
  for (const Side side : {Side::left, Side::right}) {
    for (const Uplo shape : {Uplo::lower, Uplo::upper}) {
      for (Index k = 0; k < 120; ++k) {
        expect_order(side, shape, product_direction(side, shape), false, k / 6, 1 + k % 6);
        expect_order(side, shape, solve_direction(side, shape), true, k / 6, 1 + k % 6);
      }
    }
  }
}

TEST(Tilings, FitTheirBudgetOrNameOneThatDoes) {
  std::mt19937_64 generator(1);
  const auto size = [&](int bits) { return Index(1 + generator() % (2UL << generator() % bits)); };
  for (int trial = 0; trial < 2000; ++trial) {
    const auto format = Format(generator() % 6);
    const StreamedShape shape{size(20), size(20), size(20), format, format, trial % 2 == 0, trial % 4 == 0};
    Index budget = size(36);
    try {
      choose_tiling("gemm", shape, budget);
    } catch (const ResourceError& error) {
      const std::string text = error.what();
      budget = std::stol(text.substr(text.find("at least ") + 9));
      ASSERT_THROW(choose_tiling("gemm", shape, budget - 1), ResourceError);
    }
    const Tiling tiling = choose_tiling("gemm", shape, budget);
    ASSERT_LE(tiling.bytes(shape), budget);
    ASSERT_GT(std::min({tiling.lines, tiling.length, tiling.depth}), 0);
  }
}

TEST(Tilings, AreCutBothWays) {
  const Tiling tiling = choose_tiling(
      "trmm", {32768, 32768, 32768, Format::float64, Format::float64, true, false}, Index{2} << 30);
  EXPECT_LE(divide_up(32768, tiling.lines) + divide_up(32768, tiling.length),
            7);  // two square tiles would make it 6
}

TEST(MatrixOverlap, IsExact) {
  std::array<float, 200> memory{};
  std::mt19937 generator(1);
  const auto random_view = [&] {
    const auto rows = Index(generator() % 5);
    return MatrixView{memory.data() + generator() % 30, rows, Index(generator() % 5),
                      rows + 1 + Index(generator() % 4), Format::float32};
  };
  for (int trial = 0; trial < 20000; ++trial) {
    const std::array views{random_view(), random_view()};
    std::set<const float*> places;
    for (const MatrixView& a : views) {
      for (Index k = 0; k < a.size(); ++k)
        places.insert(static_cast<float*>(a.data) + k % a.rows + k / a.rows * a.ld);
    }
    ASSERT_EQ(overlap(views[0], views[1]), std::ssize(places) < views[0].size() + views[1].size());
  }
}

}  // namespace
}  // namespace lafem::detail
