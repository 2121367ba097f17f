// Every vector operation on random data against the oracle, at sizes around each boundary of the loops.
#include "support/oracle.hpp"
#include "support/threads.hpp"

#include <algorithm>

namespace lafem::test {
namespace {

/// Two random vectors that lie `offset` entries into their allocations, between guards of NaN.
template <class T>
struct Operands {
  Operands(const Context& context, Index size, Index offset)
      : n(size), first(offset), x_room(context, n + 2 * offset), y_room(context, n + 2 * offset) {
    x_room.fill(not_a_number);
    y_room.fill(not_a_number);
    x.copy(DenseVector<T>(context, xs));
    y.copy(DenseVector<T>(context, ys));
  }

  bool guards_stand() const {
    return first == 0 || (is_nan(y_room.get(first - 1)) && is_nan(y_room.get(first + n)));
  }

  Index n;
  Index first;
  std::vector<T> xs = random_entries<T>(n, 1);
  std::vector<T> ys = random_entries<T>(n, 2);
  DenseVector<T> x_room;
  DenseVector<T> y_room;
  DenseVector<T> x = x_room.range(first, n);
  DenseVector<T> y = y_room.range(first, n);
};

template <class T>
class VectorOracle : public OnBackend {
 protected:
  template <class Check>
  void for_each_case(const Check& check) {
    for (const Index n : {0, 1, 31, 32, 33, 1000, 4097, 8192, 20011}) {
      for (const Index offset : {0, 1, 8}) {
        SCOPED_TRACE(testing::Message() << "size " << n << ", offset " << offset);
        Operands<T> operands(context, n, offset);
        check(operands);
        EXPECT_TRUE(operands.guards_stand());
        EXPECT_TRUE(same_bits(operands.x.to_vector(), operands.xs));
      }
    }
  }

  /// Sums are taken in double whatever the format.
  static testing::AssertionResult is_sum(const Exact& got, const Exact& exact, Index terms) {
    return is_within(got, exact, error_bound<Number<T>>(exact, double(terms) + 2));
  }

  Number<T> a = entry<Number<T>>({0.7, -0.4});
  Number<T> b = entry<Number<T>>({-1.3, 0.9});
};
TYPED_TEST_SUITE(VectorOracle, AllFormats, FormatName);

// A product costs two roundings, one of them the coefficient's, and a sum one more.

TYPED_TEST(VectorOracle, Fill) {
  this->for_each_case([&](auto& v) {
    v.y.fill(this->a);
    EXPECT_TRUE(same_bits(v.y.to_vector(), std::vector(v.n, TypeParam(this->a))));
  });
}

TYPED_TEST(VectorOracle, Scale) {
  this->for_each_case([&](auto& v) {
    v.y.scale(v.x, this->a);
    EXPECT_TRUE(matches(v.y.to_vector(), 2, [&](Index i) { return Exact(this->a) * v.xs[i]; }));
  });
}

TYPED_TEST(VectorOracle, Axpy) {
  this->for_each_case([&](auto& v) {
    v.y.axpy(v.x, this->a);
    EXPECT_TRUE(matches(v.y.to_vector(), 3, [&](Index i) { return v.ys[i] + Exact(this->a) * v.xs[i]; }));
  });
}

TYPED_TEST(VectorOracle, AxpbyOntoItsOwnInput) {
  this->for_each_case([&](auto& v) {
    v.y.axpby(v.y, this->a, this->b);
    EXPECT_TRUE(matches(v.y.to_vector(), 3, [&](Index i) { return (Exact(this->a) + this->b) * v.ys[i]; }));
  });
}

TYPED_TEST(VectorOracle, Axpby) {
  this->for_each_case([&](auto& v) {
    v.y.axpby(v.x, this->a, this->b);
    EXPECT_TRUE(matches(v.y.to_vector(), 3,
                        [&](Index i) { return Exact(this->a) * v.xs[i] + Exact(this->b) * v.ys[i]; }));
  });
}

TYPED_TEST(VectorOracle, Reductions) {
  this->for_each_case([&](auto& v) {
    const Exact squares = sum_over(v.n, [&](Index i) { return Exact(v.xs[i]).conj() * v.xs[i]; });
    EXPECT_TRUE(this->is_sum(v.x.dot(v.y),
                             sum_over(v.n, [&](Index i) { return Exact(v.xs[i]).conj() * v.ys[i]; }), v.n));
    EXPECT_TRUE(this->is_sum(v.x.sum(), sum_over(v.n, [&](Index i) { return Exact(v.xs[i]); }), v.n));
    EXPECT_TRUE(this->is_sum(v.x.norm2sqr(), squares, v.n));
    EXPECT_TRUE(this->is_sum(v.x.norm2(), squares.root(), v.n));
  });
}

TYPED_TEST(VectorOracle, MaxAbs) {
  this->for_each_case([&](auto& v) {
    const auto largest =
        std::ranges::max_element(v.xs, {}, [](auto value) { return Exact(value).magnitude(); });
    const Extremum got = v.x.max_abs();
    EXPECT_EQ(got.index, v.n == 0 ? -1 : largest - v.xs.begin());
    EXPECT_TRUE(this->is_sum(got.value, v.n == 0 ? 0 : Exact(*largest).magnitude(), 1));
  });
}

TYPED_TEST(VectorOracle, AxpyWithNorm) {
  this->for_each_case([&](auto& v) {
    const auto updated = [&](Index i) { return v.ys[i] + Exact(this->a) * v.xs[i]; };
    const Exact squares = sum_over(v.n, [&](Index i) { return updated(i).conj() * updated(i); });
    // The norm errs by at most the norm of the entries' errors, and by the rounding of the sum.
    const double bound =
        (5 * roundoff<TypeParam> + double(v.n + 2) * double_roundoff) * std::sqrt(squares.scale);
    auto twin = v.y.clone();
    EXPECT_TRUE(is_within(v.y.axpy_norm2(v.x, this->a), squares.root(), bound));
    EXPECT_TRUE(is_within(std::sqrt(twin.axpy_norm2sqr(v.x, this->a)), squares.root(), bound));
    EXPECT_TRUE(matches(v.y.to_vector(), 3, updated));
    EXPECT_TRUE(matches(twin.to_vector(), 3, updated));
  });
}

TYPED_TEST(VectorOracle, ConvertsToEveryFormatWithOneRounding) {
  using T = TypeParam;
  const auto xs = random_entries<T>(9001, 3);
  const DenseVector<T> x(this->context, xs);
  const auto check = [&]<class U>(U /*format*/) {
    if constexpr (detail::ConvertsTo<T, U>) {
      std::vector<U> expected(xs.size());
      std::ranges::transform(xs, expected.begin(), [](T value) { return U(Number<T>(value)); });
      EXPECT_TRUE(same_bits(x.template convert<U>().to_vector(), expected)) << FormatName::GetName<U>(0);
    }
  };
  std::apply([&](auto... format) { (check(format), ...); },
             std::tuple<Half, BFloat16, float, double, C, Z>{});
}

TYPED_TEST(VectorOracle, SumsKeepTheirBitsAcrossThreadsAlignmentAndScalars) {
  using T = TypeParam;
  const auto results = [&](int threads, Index offset) {
    const Threads count(threads);
    const Operands<T> v(this->context, 300007, offset);
    Scalar<Number<T>> dot(this->context);
    Scalar<Number<T>> sum(this->context);
    Scalar<double> norm(this->context);
    v.x.dot(dot, v.y);
    v.x.sum(sum);
    v.x.norm2(norm);
    EXPECT_EQ(std::tuple(dot.get(), sum.get(), norm.get()), std::tuple(v.x.dot(v.y), v.x.sum(), v.x.norm2()));
    return std::tuple(dot.get(), sum.get(), norm.get());
  };
  const auto reference = results(1, 0);
  EXPECT_EQ(results(2, 0), reference);
  EXPECT_EQ(results(5, 3), reference);
}

}  // namespace
}  // namespace lafem::test
