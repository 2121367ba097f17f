#include "support/sparse_fixture.hpp"

namespace lafem::test {
namespace {

using Doubles = std::vector<double>;
using Ints = std::vector<int>;
using testing::DoubleNear;
using testing::Pointwise;

class Filters : public SparseFixture<double> {
 protected:
  /// What rhs, sol, def and cor make of the entries, one after the other.
  template <class T = double>
  Doubles forms(const Filter& filter, const Doubles& entries) const {
    Doubles all;
    for (const auto form : {&Filter::rhs<T>, &Filter::sol<T>, &Filter::def<T>, &Filter::cor<T>}) {
      auto v = DenseVector<double>(context, entries).convert<T>();
      (filter.*form)(v);
      for (const Z value : v.template convert<Z>().to_vector()) all.push_back(value.real());
    }
    return all;
  }

  /// In every format, for results of up to 8 in size.
  void expect_forms(const Filter& filter, const Doubles& entries, const Doubles& expected) const {
    EXPECT_THAT(forms(filter, entries), Pointwise(DoubleNear(64 * double_roundoff), expected));
    EXPECT_THAT(forms<C>(filter, entries), Pointwise(DoubleNear(64 * 0x1p-24), expected));
    EXPECT_THAT(forms<Half>(filter, entries), Pointwise(DoubleNear(8 * 0x1p-10), expected));
    EXPECT_THAT(forms<Fixed16>(filter, entries), Pointwise(DoubleNear(8 * 0x1p-14), expected));
  }
};

TEST_F(Filters, UnitSetsValuesOrZeros) {
  expect_forms(UnitFilter(context, 3, Ints{2, 0, 2}, Doubles{9, 5, 6}), {1, 2, 3},
               {5, 2, 6, 5, 2, 6, 0, 2, 0, 0, 2, 0});
  expect_forms(UnitFilter::component(context, 4, 2, 1, Ints{1}), {1, 2, 3, 4},
               {1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0});
  const UnitFilter complex(context, 1, Ints{0}, std::vector<Z>{{1, 2}});
  DenseVector<C> v(context, 1);
  complex.sol(v);
  EXPECT_EQ(v.get(0), C(1, 2));
  EXPECT_THAT([&] { forms(complex, {1}); }, fails_with("complex", "double"));
}

TEST_F(Filters, MeanFollowsItsFormulas) {
  // V = 4; <p, v> = 8 and <w, v> = 12.
  const MeanFilter filter(DenseVector<double>(context, {1, 1}), DenseVector<double>(context, {1, 3}), 0.5);
  expect_forms(filter, {6, 2}, {4, -4, 3.5, -0.5, 4, -4, 3, -1});
}

TEST_F(Filters, SlipRemovesEveryNormalOfANode) {
  const SlipFilter filter(context, 9, 3, Ints{2, 0, 2, 0}, Doubles{1, 1, 0, 0, 3, 4, 1, 0, 0, 0, -6, -8});
  const Doubles once{1, 1.6, -1.2, 4, 5, 6, 0, 0, 3};
  Doubles expected;
  for (int form = 0; form < 4; ++form) expected.insert(expected.end(), once.begin(), once.end());
  expect_forms(filter, {1, 4, 2, 4, 5, 6, 7, 8, 3}, expected);
}

TEST_F(Filters, ChainInOrder) {
  const UnitFilter unit(context, 2, Ints{0}, Doubles{4});
  const SlipFilter slip(context, 2, 2, Ints{0}, Doubles{1, 1});
  expect_forms(unit.then(Filter()).then(slip), {1, 2}, {1, -1, 1, -1, -1, 1, -1, 1});
  expect_forms(slip.then(unit), {1, 2}, {4, 0.5, 4, 0.5, 0, 0.5, 0, 0.5});
}

TEST_F(Filters, MatricesLoseTheirFixedRowsAndColumns) {
  const auto original = make(
      4, 4, {{0, 0, 2}, {0, 1, -1}, {1, 0, -1}, {1, 1, 2}, {1, 2, -3}, {2, 1, -3}, {2, 2, 7}, {3, 3, 5}});
  const UnitFilter filter(context, 4, Ints{1}, Doubles{10});
  const auto check = [&](auto a) {
    auto rows = a.clone();
    filter.identity_rows(rows);
    EXPECT_EQ(dense_entries(rows.to_csr()), (Doubles{2, 0, 0, 0, -1, 1, -3, 0, 0, 0, 7, 0, 0, 0, 0, 5}));
    filter.zero_rows(rows);
    EXPECT_EQ(rows.row_sums().to_vector(), (Doubles{1, 0, 4, 5}));
    DenseVector<double> b(context, {1, 2, 3, 4});
    filter.eliminate(a, b);
    EXPECT_EQ(dense_entries(a.to_csr()), (Doubles{2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 7, 0, 0, 0, 0, 5}));
    EXPECT_EQ(b.to_vector(), (Doubles{11, 10, 33, 4}));
  };
  check(original.clone());
  check(SparseMatrixBCSR<double>(original, 2));
}

TEST_F(Filters, BadInputIsNamedAndChangesNothing) {
  auto a = make(2, 2, {{0, 0, 3}, {1, 0, 4}});
  DenseVector<double> b(context, {5, 6});
  const UnitFilter both(context, 2, Ints{0, 1});
  EXPECT_THAT([&] { both.eliminate(a, b); }, fails_with("no diagonal entry in row 1"));
  EXPECT_THAT([&] { UnitFilter(context, 3, Ints{0}).sol(b); }, fails_with("size 3, not 2"));
  EXPECT_THAT([&] { both.then(UnitFilter(context, 3, Ints{0})); }, fails_with("size 3, not 2"));
  EXPECT_THAT([&] { UnitFilter(host, 2, Ints{0}).def(b); }, fails_with("different contexts"));
  EXPECT_THAT([&] { UnitFilter(context, 2, Ints{0, 2}); }, fails_with("index 2, at place 1"));
  EXPECT_THAT([&] { UnitFilter(context, 2, Ints{0}, Doubles{1, 2}); }, fails_with("1 indices and 2 values"));
  EXPECT_THAT([&] { SlipFilter(context, 4, 2, Ints{1}, Doubles{0, 0}); }, fails_with("node 1", "length 0"));
  EXPECT_THAT([&] { SlipFilter(context, 4, 2, Ints{2}, Doubles{0, 1}); }, fails_with("node 2"));
  EXPECT_THAT([&] { MeanFilter(b, DenseVector<double>(context, {6, -5})); }, fails_with("<p, w> is 0"));
  EXPECT_EQ(std::pair(a.values().to_vector(), b.to_vector()), std::pair(Doubles{3, 4}, Doubles{5, 6}));
}

}  // namespace
}  // namespace lafem::test
