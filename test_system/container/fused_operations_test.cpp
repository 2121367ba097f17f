// The fused and further vector operations in all eight formats: against the oracle, and by hand.
#include "support/vectors.hpp"

#include <numeric>

namespace lafem::test {
namespace {

template <class T>
const auto first_factor = entry<Number<T>>({0.7, -0.4});
template <class T>
const auto second_factor = entry<Number<T>>({-1.3, 0.9});

template <class T>
class VectorFused : public OnBackend {
 protected:
  /// Calls check(n, u, w, x, y, z) on fresh samples.
  template <class Check>
  void for_each_size(const Check& check) {
    for (const Index n : {0, 1, 33, 1000, 8200}) {
      SCOPED_TRACE(n);
      std::array samples{Sample<T>(context, n, 1), Sample<T>(context, n, 2), Sample<T>(context, n, 3),
                         Sample<T>(context, n, 4), Sample<T>(context, n, 5)};
      std::apply([&](auto&... sample) { check(n, sample...); }, samples);
    }
  }
};
TYPED_TEST_SUITE(VectorFused, VectorFormats, FormatName);

TYPED_TEST(VectorFused, Updates) {
  const auto a = first_factor<TypeParam>;
  const auto b = second_factor<TypeParam>;
  const auto c = entry<Number<TypeParam>>({0.2, 0.6});
  this->for_each_size([&](Index, auto& u, auto& w, auto& x, auto& y, auto& z) {
    u.v.axpbypcz(x.v, y.v, a, b, c);
    EXPECT_TRUE(holds(u.v, 4, [&](Index i) { return a * x[i] + b * y[i] + c * u[i]; }));
    u.v.component_product(x.v, y.v);
    EXPECT_TRUE(holds(u.v, 1, [&](Index i) { return x[i] * y[i]; }));
    u.v.scale(x.v, a);
    EXPECT_TRUE(holds(u.v, 2, [&](Index i) { return a * x[i]; }));
    z.v.two_axpys_then_axpy(x.v, y.v, w.v, a, b);
    EXPECT_TRUE(holds(z.v, 4, [&](Index i) { return z[i] + a * x[i] + b * y[i]; }));
    EXPECT_TRUE(holds(y.v, 3, [&](Index i) { return y[i] - b * w[i]; }));
    const auto old_z = exact_values(z.v);
    w.v.axpy_then_axpby(x.v, z.v, a, b, c);
    EXPECT_TRUE(holds(w.v, 3, [&](Index i) { return w[i] + a * x[i]; }));
    EXPECT_TRUE(holds(x.v, 3, [&](Index i) { return b * old_z[i] + c * x[i]; }));
  });
}

TYPED_TEST(VectorFused, ComponentInverse) {
  this->for_each_size([&](Index, auto& ones, auto&, auto& x, auto& y, auto&) {
    ones.v.fill(1);
    x.v.axpy(ones.v, 3);  // away from zero
    const auto divisors = exact_values(x.v);
    y.v.component_inverse(x.v, first_factor<TypeParam>);
    EXPECT_TRUE(holds(y.v, 6, [&](Index i) {
      const Quad inverse = 1 / (divisors[i].conj() * divisors[i]).re;
      return first_factor<TypeParam> * divisors[i].conj() * Exact(inverse, 0, double(inverse));
    }));
  });
}

TYPED_TEST(VectorFused, Reductions) {
  using T = TypeParam;
  this->for_each_size([&](Index n, auto& d, auto&, auto& x, auto& y, auto&) {
    const auto dot = [&](Index i) { return x[i].conj() * y[i]; };
    const auto own = x.v.dot_with_own_norm2sqr(y.v);
    const auto other = x.v.dot_with_other_norm2sqr(y.v);
    for (const Number<T> got : {own.dot, other.dot, x.v.dot(y.v)}) EXPECT_TRUE(sums_to<T>(got, n, 0, dot));
    for (const double got : {own.norm2sqr, x.v.norm2sqr()})
      EXPECT_TRUE(sums_to<T>(got, n, 0, [&](Index i) { return x[i].conj() * x[i]; }));
    EXPECT_TRUE(sums_to<T>(other.norm2sqr, n, 0, [&](Index i) { return y[i].conj() * y[i]; }));
    EXPECT_TRUE(
        sums_to<T>(x.v.real_dot(y.v), n, 0, [&](Index i) { return Exact(dot(i).re, 0, dot(i).scale); }));
    EXPECT_TRUE(sums_to<T>(d.v.triple_dot(x.v, y.v), n, 0, [&](Index i) { return d[i] * dot(i); }));
    EXPECT_TRUE(sums_to<T>(x.v.norm1(), n, 0, [&](Index i) { return Exact(x[i].magnitude()); }));
    if constexpr (!detail::ComplexEntry<T>) {
      const auto place = [&](auto found) { return n == 0 ? -1 : found - x.values.begin(); };
      EXPECT_EQ(x.v.min().index, place(std::ranges::min_element(x.values, {}, &Exact::re)));
      EXPECT_EQ(x.v.max().index, place(std::ranges::max_element(x.values, {}, &Exact::re)));
    }
  });
}

TYPED_TEST(VectorFused, UpdatesWithReductions) {
  using T = TypeParam;
  const auto a = first_factor<TypeParam>;
  const auto b = second_factor<TypeParam>;
  this->for_each_size([&](Index n, auto& u, auto& w, auto& x, auto& y, auto& z) {
    const auto combined = [&](Index i) { return a * x[i] + b * y[i]; };
    auto first = y.v.clone();
    auto second = y.v.clone();
    EXPECT_TRUE(sums_to<T>(first.axpby_norm2sqr(x.v, a, b), n, 11,
                           [&](Index i) { return combined(i).conj() * combined(i); }));
    EXPECT_TRUE(sums_to<T>(second.axpby_dot(x.v, z.v, a, b), n, 5,
                           [&](Index i) { return z[i].conj() * combined(i); }));
    EXPECT_TRUE(holds(first, 3, combined));
    EXPECT_TRUE(holds(second, 3, combined));

    const auto new_y = [&](Index i) { return y[i] - b * w[i]; };
    Scalar<Number<T>> dot(this->context);
    Scalar<double> squares(this->context);
    z.v.two_axpys_then_axpy_dot(dot, squares, x.v, y.v, w.v, u.v, a, b);
    EXPECT_TRUE(holds(z.v, 4, [&](Index i) { return z[i] + combined(i); }));
    EXPECT_TRUE(holds(y.v, 3, new_y));
    EXPECT_TRUE(sums_to<T>(dot.get(), n, 5, [&](Index i) { return u[i].conj() * new_y(i); }));
    EXPECT_TRUE(sums_to<T>(squares.get(), n, 11, [&](Index i) { return new_y(i).conj() * new_y(i); }));
  });
}

TYPED_TEST(VectorFused, GatherPermuteAndScatterAdd) {
  using T = TypeParam;
  std::mt19937 generator(1);
  std::vector<int> indices(5000);
  for (int& index : indices) index = int(generator() % 700);
  const IndexMap map(this->context, indices, 900);
  Sample<T> few(this->context, 900, 1);
  Sample<T> many(this->context, 5000, 2);
  std::vector<Exact> expected = few.values;
  for (int i = 0; i < 5000; ++i) expected[indices[i]] += first_factor<TypeParam> * many[i];
  auto target = few.v.clone();
  target.scatter_add(many.v, map, first_factor<TypeParam>);
  EXPECT_TRUE(holds(target, 30, [&](Index i) { return expected[i]; }));  // no index is drawn 27 times
  many.v.gather(few.v, map);
  EXPECT_TRUE(holds(many.v, 0, [&](Index i) { return few[indices[i]]; }));

  std::vector<long> order(900);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, generator);
  few.v.permute(IndexMap(this->context, order, 900));
  EXPECT_TRUE(holds(few.v, 0, [&](Index i) { return few[order[i]]; }));
}

using VectorFusedByHand = OnBackend;
using Zs = std::vector<Z>;
constexpr Z j(0, 1);

TEST_F(VectorFusedByHand, Updates) {
  DenseVector<Z> x(context, {1.0 + j});
  DenseVector<Z> y(context, {Z(2)});
  DenseVector<Z> z(context, {Z(not_a_number)});
  const DenseVector<Z> w(context, {3.0 * j});
  z.axpbypcz(x, y, 1, j, 0);
  z.axpbypcz(x, y, 1, 2, 10);
  EXPECT_EQ(z.get(0), 15.0 + 31.0 * j);
  z.two_axpys_then_axpy(x, y, w, 5, j);
  EXPECT_EQ(std::pair(z.get(0), y.get(0)), std::pair(20.0 + 38.0 * j, Z(5)));
  y.axpy_then_axpby(x, w, 2, 3, j);
  EXPECT_EQ(std::pair(y.get(0), x.get(0)), std::pair(7.0 + 2.0 * j, -1.0 + 10.0 * j));
  z.component_product(y, w);
  EXPECT_EQ(z.get(0), -6.0 + 21.0 * j);
  z.component_inverse(w, 6);
  EXPECT_EQ(z.get(0), -2.0 * j);
  EXPECT_THAT([&] { y.axpy_then_axpby(y, w, 1, 1, 1); }, fails_with("overlaps"));
  EXPECT_THAT([&] { z.two_axpys_then_axpy(x, z, w, 1, 1); }, fails_with("overlaps"));
}

TEST_F(VectorFusedByHand, Reductions) {
  using testing::FieldsAre;
  const DenseVector<Z> x(context, {3.0 + 4.0 * j, 1});
  DenseVector<Z> y(context, {2, j});
  DenseVector<Z> z(context, {j, 0});
  EXPECT_EQ(x.real_dot(y), 6);
  EXPECT_THAT(x.dot_with_own_norm2sqr(y), FieldsAre(6.0 - 7.0 * j, 26));
  EXPECT_THAT(x.dot_with_other_norm2sqr(y), FieldsAre(6.0 - 7.0 * j, 5));
  EXPECT_EQ(z.triple_dot(x, y), 8.0 + 6.0 * j);
  EXPECT_EQ(std::pair(x.norm1(), x.norm_max()), std::pair(6.0, 5.0));
  EXPECT_EQ(y.axpby_norm2sqr(x, 1, -1), 19);           // y = (1 + 4i, 1 - j)
  EXPECT_EQ(y.axpby_dot(x, z, 1, 2), 12.0 - 5.0 * j);  // y = (5 + 12i, 3 - 2i)
  EXPECT_THAT(z.two_axpys_then_axpy_dot(x, y, x, x, 1, 2),
              FieldsAre(14.0 + 14.0 * j, 22));  // y = (-1 + 4i, 1 - 2i)
  EXPECT_EQ(z.to_vector(), (Zs{13.0 + 29.0 * j, 7.0 - 4.0 * j}));

  DenseVector<float> r(context, {-2, -7, -7, -1});
  EXPECT_THAT(r.min(), FieldsAre(-7, 1));
  EXPECT_THAT(r.max(), FieldsAre(-1, 3));
  EXPECT_THAT(r.range(0, 0).min(), FieldsAre(infinity, -1));
  EXPECT_THAT(DenseVector<float>(context, std::vector(70, -HUGE_VALF)).max(), FieldsAre(-infinity, 0));
  r.set(2, float(not_a_number));
  EXPECT_THAT(r.min(), FieldsAre(testing::IsNan(), 2));
}

TEST_F(VectorFusedByHand, ModuliOfComplexFloatsAreInDoublePrecisionOverTheWholeRange) {
  const auto modulus = [&](float re, float im) {
    return DenseVector<std::complex<float>>(context, std::vector{std::complex(re, im)}).norm1();
  };
  for (int exponent = -149; exponent <= 124; exponent += 7) {
    const float unit = std::ldexp(1.0F, exponent);
    EXPECT_EQ(modulus(3 * unit, -4 * unit), 5.0 * unit);
    EXPECT_NEAR(modulus(unit, 7 * unit) / unit, std::sqrt(50.0), 0x1p-50);  // one unit in the last place
  }
  EXPECT_EQ(modulus(0, 0), 0);
  EXPECT_EQ(modulus(1, -HUGE_VALF), infinity);
  EXPECT_THAT(modulus(float(not_a_number), 1), testing::IsNan());
}

TEST_F(VectorFusedByHand, ProductsOfHalvesAreExactAtBothEndsOfTheRange) {
  constexpr int size = 100;
  for (const double entry : {65504.0, 1023 * 0x1p-24, 0x1p-24}) {
    DenseVector<Half> x(context, size);
    x.fill(entry);
    const double squares = size * entry * entry;
    EXPECT_EQ(x.dot(x), squares);
    EXPECT_EQ(x.real_dot(x), squares);
    EXPECT_THAT(x.dot_with_own_norm2sqr(x), testing::FieldsAre(squares, squares));
    EXPECT_EQ(x.triple_dot(x, x), squares * entry);
  }
}

TEST_F(VectorFusedByHand, IndexMaps) {
  const IndexMap map(context, std::array{2, 0, 2}, 4);
  DenseVector<Z> all(context, {10, 20, 30, 40});
  DenseVector<Z> some(context, 3);
  some.gather(all, map);
  EXPECT_EQ(some.to_vector(), (Zs{30, 10, 30}));
  all.scatter_add(some, map, -1);
  all.permute(IndexMap(context, std::array{1, 2, 3, 0}, 4));
  EXPECT_EQ(all.to_vector(), (Zs{20, -30, 40, 0}));
  EXPECT_THAT([&] { some.permute(IndexMap(context, std::array{2, 0, 2}, 3)); },
              fails_with("not a permutation"));
  EXPECT_THAT([&] { IndexMap(context, std::array{0, 4}, 4); }, fails_with("index 4, at place 1"));
  EXPECT_THAT([&] { all.gather(some, map); }, fails_with("3 indices into 4"));
  EXPECT_THAT([&] { all.range(1, 3).gather(all, map); }, fails_with("overlaps"));
  EXPECT_THAT([&] { all.scatter_add(all.range(0, 3), map); }, fails_with("overlaps"));
}

using VectorMixed = OnBackend;

template <class Y, class... X>
void expect_mixed(const Context& context) {
  const auto a = entry<Number<Y>>({0.7, -0.4});
  const auto check = [&]<class Narrow>(Narrow /*format*/) {
    SCOPED_TRACE(FormatName::GetName<Y>(0) + " with " + FormatName::GetName<Narrow>(0));
    constexpr Index n = 4200;
    Sample<Narrow> x(context, n, 1);
    const Sample<Narrow> z(context, n, 2);
    const Sample<Y> y(context, n, 3);
    EXPECT_TRUE(sums_to<Y>(y.v.dot(x.v), n, 0, [&](Index k) { return y[k].conj() * x[k]; }));
    EXPECT_TRUE(sums_to<Y>(x.v.dot(y.v), n, 0, [&](Index k) { return x[k].conj() * y[k]; }));
    auto result = y.v.clone();
    result.axpy(x.v, a);
    result.axpby(z.v, a, 2);
    EXPECT_TRUE(holds(result, 6, [&](Index k) { return a * z[k] + 2.0 * (y[k] + a * x[k]); }));
    result.scale(x.v, a);
    EXPECT_TRUE(holds(result, 2, [&](Index k) { return a * x[k]; }));
    result.copy(y.v);
    result.axpy_then_axpby(x.v, z.v, a, 2, a);
    EXPECT_TRUE(holds(result, 3, [&](Index k) { return y[k] + a * x[k]; }));
    EXPECT_TRUE(holds(x.v, 3, [&](Index k) { return 2.0 * z[k] + a * x[k]; }));
    x.v.scale(y.v, a);
    EXPECT_TRUE(holds(x.v, 2, [&](Index k) { return a * y[k]; }));
  };
  (check(X{}), ...);
}

TEST_F(VectorMixed, EveryBuiltPairMatchesTheOracle) {
  expect_mixed<double, float, Half, BFloat16, Fixed16>(context);
  expect_mixed<float, Half, BFloat16, Fixed16>(context);
  expect_mixed<Z, C, ComplexFixed16>(context);
  expect_mixed<C, ComplexFixed16>(context);
}

TEST_F(VectorMixed, ScalingComesBeforeNarrowingAndOtherPairsThrow) {
  const DenseVector<double> tiny(context, {3e-200});
  DenseVector<Half> half(context, 1);
  half.scale(tiny, 1e200);
  EXPECT_EQ(float(half.get(0)), 3);
  EXPECT_THAT([&] { half.axpy(tiny, 1); }, fails_with("axpy", "double, Half"));
  EXPECT_THAT([&] { half.dot(DenseVector<Fixed16>(context, 1)); }, fails_with("dot", "Half, Fixed16"));
}

using VectorFixed16 = OnBackend;

TEST_F(VectorFixed16, EachBlockHasItsOwnScale) {
  std::vector<float> values(100);
  values[0] = 32767;
  values[1] = -2.5F;  // ties go to the even step
  values[2] = 0.4F;
  values[32] = 32767 * 0x1p-100F;
  values[33] = 3 * 0x1p-100F;
  values[99] = -32767 * 0x1p110F;
  const DenseVector<Fixed16> x(context, values);
  values[1] = -2;
  values[2] = 0;
  EXPECT_EQ(x.to_vector(), values);
  EXPECT_EQ(x.clone(host).convert<ComplexFixed16>().range(96, 4).get(3), C(values[99]));
  EXPECT_THAT(x.max_abs(), testing::FieldsAre(-values[99], 99));
  EXPECT_EQ(DenseVector<ComplexFixed16>(context, {C(1.4F, -32767)}).get(0), C(1, -32767));
}

TEST_F(VectorFixed16, InfinitySpoilsItsBlockAndNoOther) {
  DenseVector<Fixed16> x(context, 96);
  x.fill(32767);
  x.set(40, float(infinity));
  EXPECT_EQ(x.get(31) + x.get(64), 2 * 32767);
  EXPECT_THAT(x.range(32, 32).to_vector(), testing::Each(testing::IsNan()));
  x.range(32, 32).fill(0);
  EXPECT_EQ(x.sum(), 64 * 32767);
  EXPECT_THAT([&] { x.range(1, 32); }, fails_with("cut through a block"));
  EXPECT_THAT([&] { x.range(32, 33); }, fails_with("cut through a block"));
}

}  // namespace
}  // namespace lafem::test
