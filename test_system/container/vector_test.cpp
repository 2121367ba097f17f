// DenseVector on values worked out by hand: its interface, its edge cases, and the faults that peers have
// had.
#include "support/oracle.hpp"

namespace lafem::test {
namespace {

template <class T>
class VectorByHand : public OnBackend {
 protected:
  DenseVector<T> make(std::initializer_list<double> values) const {
    return DenseVector<double>(context, values).convert<T>();
  }

  static bool holds(const DenseVector<T>& x, std::initializer_list<double> values) {
    const std::vector<T> entries = x.to_vector();
    return std::ranges::equal(entries, values,
                              [](T got, double expected) { return Number<T>(got) == expected; });
  }
};
TYPED_TEST_SUITE(VectorByHand, AllFormats, FormatName);

TYPED_TEST(VectorByHand, Operations) {
  const auto x = this->make({3, -4, 0});
  DenseVector<TypeParam> y(this->context, 3);
  EXPECT_TRUE(this->holds(y, {0, 0, 0}));
  y.fill(1);
  y.axpy(x, 2);
  EXPECT_TRUE(this->holds(y, {7, -7, 1}));
  y.axpby(x, -1, 3);
  EXPECT_TRUE(this->holds(y, {18, -17, 3}));
  EXPECT_EQ(y.sum(), 4.0);
  EXPECT_EQ(x.dot(y), 122.0);
  EXPECT_THAT(x.max_abs(), testing::FieldsAre(4, 1));
  y.scale(x, 0.5);
  EXPECT_EQ(y.axpy_norm2(x, 1.5), 10);
  EXPECT_EQ(y.axpy_norm2sqr(x, -1), 25);
  EXPECT_EQ(y.norm2(), 5);
  EXPECT_EQ(y.norm2sqr(), 25);
}

TYPED_TEST(VectorByHand, OwnershipViewsAndSingleEntries) {
  using T = TypeParam;
  auto x = this->make({1, 2, 3, 4});
  const auto copy = x.clone();
  x.range(1, 2).fill(9);
  DenseVector<T>::view(this->context, x.data() + 3, 1).set(0, T(7.0F));
  EXPECT_TRUE(this->holds(x, {1, 9, 9, 7}));
  EXPECT_TRUE(this->holds(copy, {1, 2, 3, 4}));
  EXPECT_EQ(Number<T>(copy.range(2, 2).get(1)), 4.0);

  const T* const memory = x.data();
  const DenseVector<T> moved = std::move(x);
  EXPECT_EQ(moved.data(), memory);
  EXPECT_EQ(x.size(), 0);  // NOLINT(bugprone-use-after-move): what is under test
}

TYPED_TEST(VectorByHand, BadOperandsThrowBeforeWriting) {
  using Vector = DenseVector<TypeParam>;
  auto x = this->make({1, 2, 3, 4});
  EXPECT_THAT([&] { x.axpy(this->make({1, 2}), 1); }, fails_with("axpy", "2 and 4"));
  EXPECT_THAT([&] { x.dot(this->make({})); }, fails_with("dot", "4 and 0"));
  EXPECT_THAT([&] { x.copy(Vector(this->host, 5)); }, fails_with("copy", "5 and 4"));
  EXPECT_THAT([&] { x.range(0, 3).scale(x.range(1, 3), 2); }, fails_with("scale", "overlaps"));
  EXPECT_THAT([&] { x.range(1, 3).copy(x.range(0, 3)); }, fails_with("copy", "overlaps"));
  EXPECT_THAT([&] { x.range(3, 2); }, fails_with("range", "size 4"));
  EXPECT_THAT([&] { x.range(-1, 1); }, fails_with("range"));
  EXPECT_THAT([&] { x.get(4); }, fails_with("index 4"));
  EXPECT_THAT([&] { x.set(-1, {}); }, fails_with("index -1"));
  EXPECT_THAT([&] { Vector(this->context, -3); }, fails_with("-3"));
  EXPECT_THAT([&] { Vector::view(this->context, nullptr, 3); }, fails_with("null"));
  EXPECT_TRUE(this->holds(x, {1, 2, 3, 4}));
  EXPECT_EQ(x.range(0, 3).dot(x.range(1, 3)), 20.0);  // inputs may overlap
}

TYPED_TEST(VectorByHand, OnlyFillAndAZeroBetaClearNaN) {
  auto x = this->make({not_a_number, infinity});
  x.scale(x, 0);
  EXPECT_TRUE(is_nan(x.get(0)) && is_nan(x.get(1)));
  auto y = x.clone();
  y.axpby(this->make({1, 2}), 2, 0);
  EXPECT_TRUE(this->holds(y, {2, 4}));
  y.axpy(x, 0);
  EXPECT_TRUE(is_nan(y.get(0)));
  x.fill(0);
  EXPECT_TRUE(this->holds(x, {0, 0}));
}

TYPED_TEST(VectorByHand, ReductionsShowNaNAndInfinity) {
  using T = TypeParam;
  DenseVector<T> x(this->context, 50000);
  EXPECT_THAT(x.max_abs(), testing::FieldsAre(0, 0));
  for (const Index i : {49999, 12345, 12377}) x.set(i, T(-2.0F));
  EXPECT_THAT(x.max_abs(), testing::FieldsAre(2, 12345));
  x.set(7, entry<T>(-infinity));
  EXPECT_THAT(x.max_abs(), testing::FieldsAre(infinity, 7));
  EXPECT_EQ(x.norm2(), infinity);
  for (const Index i : {40001, 30000, 30032}) x.set(i, entry<T>(not_a_number));
  EXPECT_THAT(x.max_abs(), testing::FieldsAre(testing::IsNan(), 30000));
  EXPECT_TRUE(is_nan(x.norm2()));
}

TYPED_TEST(VectorByHand, RandomFillIsUniformAndTheSameEverywhere) {
  using T = TypeParam;
  constexpr Index n = 40000;
  DenseVector<T> x(this->context, n);
  DenseVector<Number<T>> wide(this->host, n);
  x.fill_random(5);
  wide.fill_random(5);
  EXPECT_TRUE(same_bits(x.to_vector(), wide.template convert<T>().to_vector()));

  const double parts = detail::ComplexEntry<T> ? 2 : 1;  // each has variance 1/3, and its square 4/45
  EXPECT_LT(wide.max_abs().value, std::sqrt(parts));
  EXPECT_LT(std::abs(wide.sum()), 5 * std::sqrt(parts * n / 3));
  EXPECT_NEAR(wide.norm2sqr(), parts * n / 3, 5 * std::sqrt(parts * n * 4 / 45));
  auto other = wide.clone();
  other.fill_random(6);
  EXPECT_LT(std::abs(wide.dot(other)), 5 * parts * std::sqrt(n / 9.0));
}

using VectorFaults = OnBackend;

TEST_F(VectorFaults, NormsNeitherOverflowNorUnderflow) {
  EXPECT_EQ(DenseVector<float>(context, {2e20F}).norm2(), 2e20F);
  EXPECT_EQ(DenseVector<float>(context, {2e-28F}).norm2(), 2e-28F);
  EXPECT_EQ(DenseVector<Half>(context, {Half(1000)}).norm2(), 1000);
  EXPECT_EQ(DenseVector<BFloat16>(context, {BFloat16(0x1p127)}).norm2(), 0x1p127);
  EXPECT_DOUBLE_EQ(DenseVector<double>(context, {1e200, 1e200}).norm2(), std::sqrt(2.0) * 1e200);
  for (int exponent = -1074; exponent <= 1020; exponent += 3) {
    const double unit = std::ldexp(1.0, exponent);
    DenseVector<Z> x(context, {Z(0, 0), Z(3 * unit, -4 * unit)});
    ASSERT_EQ(x.norm2(), 5 * unit) << exponent;
    ASSERT_EQ(x.max_abs().value, 5 * unit) << exponent;
    ASSERT_EQ(x.axpy_norm2(x, -2), 5 * unit) << exponent;
  }
}

TEST_F(VectorFaults, NormsOfEntriesOfAnyMixOfSizes) {
  std::mt19937 generator(1);
  for (int top = -1000; top <= 1000; top += 50) {
    std::vector<double> xs = random_entries<double>(300, generator());
    for (double& value : xs)
      value = std::ldexp(value, top - int(generator() % 2 == 0 ? generator() % 30 : generator() % 900));
    const Exact norm = sum_over(300, [&](Index i) { return Exact(xs[i]) * xs[i]; }).root();
    EXPECT_TRUE(is_within(DenseVector<double>(context, xs).norm2(), norm, error_bound<double>(norm, 300)))
        << top;
  }
}

TEST_F(VectorFaults, HalvesAreSummedInAWiderType) {
  EXPECT_EQ(DenseVector<Half>(context, std::vector<Half>(3000, 1)).sum(), 3000);
  EXPECT_EQ(DenseVector<Half>(context, {300, 300}).dot(DenseVector<Half>(context, {300, -300})), 0);
}

TEST_F(VectorFaults, DotConjugatesTheReceiver) {
  EXPECT_EQ(DenseVector<Z>(context, {Z(0, 1)}).dot(DenseVector<Z>(context, {Z(1, 0)})), Z(0, -1));
  EXPECT_EQ(DenseVector<C>(context, {C(0, 1)}).dot(DenseVector<C>(context, {C(1, 0)})), Z(0, -1));
}

TEST_F(VectorFaults, AViewWritesToTheCallersMemory) {
  std::vector<double> mine{1, 2, 3};
  auto view = DenseVector<double>::view(host, mine.data(), 3);
  view.copy(DenseVector<float>(context, {4, 5, 6}));
  view.span()[0] = 0;
  EXPECT_THAT(mine, testing::ElementsAre(0, 5, 6));
}

class LargeVector : public OnBackend {
 protected:
  void SetUp() override {
    OnBackend::SetUp();
    if (context.available_memory() < Index{6} << 30) GTEST_SKIP() << "it takes 6 GiB of memory";
  }
};

TEST_F(LargeVector, FloatSumsDoNotSaturate) {
  DenseVector<float> ones(context, Index{1} << 29, uninitialized);
  ones.fill(1);
  EXPECT_EQ(ones.dot(ones), 536870912);
}

TEST_F(LargeVector, LengthsBeyond32Bits) {
  const Index n = (Index{1} << 31) + 5;
  DenseVector<Half> x(context, n);
  x.set(n - 1, 3);
  EXPECT_EQ(x.norm2(), 3);
  EXPECT_THAT(x.max_abs(), testing::FieldsAre(3, n - 1));
  x.range(1, n - 2).fill(1);
  x.axpy(x, 1);
  EXPECT_EQ(x.sum(), 2 * double(n - 2) + 6);
}

class LongVectors : public OnBackend {};

TEST_F(LongVectors, AreWrittenWholePastTheCaches) {
  const auto expect_negated = [&]<class T>(T, Index first) {
    const Index n = (Index{33} << 20) / Index{sizeof(T)} + 5;
    DenseVector<T> x(context, n, uninitialized);
    DenseVector<T> room(context, n + 2);
    DenseVector<T> y = room.range(first, n);
    x.fill_random(1);
    y.scale(x, -1);
    EXPECT_EQ(room.get(first + n), T{});
    EXPECT_GT(y.norm2(), 100);
    y.axpy(x, 1);
    EXPECT_EQ(y.norm_max(), 0);
  };
  for (const Index first : {0, 1}) {
    expect_negated(double{}, first);
    expect_negated(Half{}, first);
    expect_negated(BFloat16{}, first);
    expect_negated(C{}, first);
  }
}

}  // namespace
}  // namespace lafem::test
