// Arrays so long that several threads share the work on them, and that a GPU's copies are staged.
#include "support/sparse_fixture.hpp"

#include <numeric>

namespace lafem::test {
namespace {

using testing::HasSubstr;

class LongArrays : public SparseFixture<float> {};

TEST_F(LongArrays, ReachTheContextAndComeBackUnchanged) {
  for (const Index size : {(Index{5} << 20) + 3, Index{1} << 20, Index{131'073}}) {
    std::vector<double> entries(size);
    std::iota(entries.begin(), entries.end(), double(size));
    const DenseVector<double> x(context, entries);
    EXPECT_EQ(x.sum(), double(size) * double(3 * size - 1) / 2);
    EXPECT_TRUE(x.to_vector() == entries) << size;
  }
}

TEST_F(LongArrays, WideIndicesAreNarrowedAndChecked) {
  constexpr Index n = (Index{9} << 20) + 5;
  std::vector<Index> offsets(n + 1);
  std::iota(offsets.begin(), offsets.end(), 0);
  std::vector<Index> columns(offsets.rbegin() + 1, offsets.rend());
  std::vector<float> values(offsets.begin(), offsets.end() - 1);
  const auto reversal = [&] {
    return SparseMatrixCSR<float>::from_arrays(context, n, n, offsets, columns, values);
  };

  DenseVector<float> y(context, n);
  reversal().apply(y, DenseVector<float>(context, values));
  const std::vector<float> product = y.to_vector();
  for (Index row = 0; row < n; ++row) ASSERT_EQ(product[row], values[row] * values[n - 1 - row]) << row;

  columns[n - 2] += Index{1} << 32;  // its lower half is still right
  EXPECT_THAT(reversal, testing::ThrowsMessage<ArgumentError>(
                            HasSubstr("column 4294967297 in row 9437187 is outside")));
}

TEST_F(LongArrays, TransposeWithColumnsNearOrFar) {
  for (const Index stride : {1, 7919}) {
    for (const Index columns : {Index{40'000}, Index{3'000'000}}) {
      Triplets<float> entries;
      for (Index k = 0; k < 120'000; ++k)
        entries.push_back({k / 3, (k / 3 + k % 3) * stride % columns, float(k)});
      ExactEntries turned;
      for (const auto& [row, column, value] : entries) turned[{column, row}] = value;
      EXPECT_TRUE(has_entries(make(40'000, columns, entries).transposed(), 0, turned));
    }
  }
}

TEST_F(LongArrays, TallMatricesWithShortRowsMultiply) {
  constexpr Index rows = 5003;
  constexpr Index columns = 601;
  for (const bool one_full : {false, true}) {
    const Triplets<float> entries = random_triplets<float>(rows, columns, 11, one_full);
    expect_products(make(rows, columns, entries), entries);

    // What a row does not read cannot reach it.
    DenseVector<float> x(context, columns);
    DenseVector<float> y(context, rows);
    x.set(77, not_a_number);
    make(rows, columns, entries).apply(y, x);
    EXPECT_EQ(std::ranges::count_if(y.to_vector(), [](float value) { return std::isnan(value); }),
              std::ranges::count(entries, 77, &Triplet<float>::column));
  }
}

}  // namespace
}  // namespace lafem::test
