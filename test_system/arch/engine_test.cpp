#include "support/oracle.hpp"

#include <lafem/arch/axpy.hpp>
#include <lafem/arch/dot.hpp>
#include <lafem/arch/sparse/product.hpp>
#include <lafem/container/containers.hpp>

namespace lafem::test {
namespace {

using detail::Factor;
using detail::view_of;
using Engine = OnBackend;

TEST_F(Engine, FormatsThatAreNotBuiltAreNamed) {
  const DenseVector<Half> x(context, 3);
  const DenseVector<C> y(context, 3);
  EXPECT_THAT([&] { detail::arch::axpy(*detail::device_of(context), view_of(y), view_of(x), Factor::of(1)); },
              fails_with("axpy", "Half, complex<float>"));
}

TEST_F(Engine, AHaltedQueueChangesNothing) {
  const auto a = make_problem(context, "laplace7:1");
  const DenseVector<double> x(context, {2});
  DenseVector<double> y(context, {1});
  DenseVector<float> word(context, 1);
  Scalar<double> dot(context, -1);
  const detail::Queue queue(context, reinterpret_cast<const int*>(word.data()));
  const auto work = [&] {
    detail::arch::multiply(queue, detail::Containers::storage(a).view(), {view_of(y), view_of(x)});
    detail::arch::axpy(queue, view_of(y), view_of(x), Factor::of(1));
    detail::arch::dot(queue, detail::Scalars::cell("dot", context, dot), view_of(x), view_of(y));
  };
  word.fill(1);
  work();
  EXPECT_EQ(y.get(0), 1);
  EXPECT_EQ(dot.get(), -1);
  word.fill(0);
  work();
  EXPECT_EQ(y.get(0), 14);
  EXPECT_EQ(dot.get(), 28);
}

/// With Kernels::vendor; on the CPU that changes nothing.
template <class T>
class Vendor : public OnBackend {};
using VendorFormats = testing::Types<Half, float, double>;
TYPED_TEST_SUITE(Vendor, VendorFormats, FormatName);

TYPED_TEST(Vendor, MatchesTheOracleToTheStoragePrecision) {
  using T = TypeParam;
  this->context.set_kernels(Kernels::vendor);
  for (const Index n : {0, 1, 1000}) {
    const auto xs = random_entries<T>(n, 1);
    const auto ys = random_entries<T>(n, 2);
    const DenseVector<T> x(this->context, xs);
    DenseVector<T> y(this->context, ys);

    const Exact dot = sum_over(n, [&](Index i) { return Exact(xs[i]) * ys[i]; });
    const Exact norm = sum_over(n, [&](Index i) { return Exact(xs[i]) * xs[i]; }).root();
    EXPECT_TRUE(is_within(x.dot(y), dot, error_bound<T>(dot, double(n) + 1)));
    EXPECT_TRUE(is_within(x.norm2(), norm, error_bound<T>(norm, double(n) + 4)));
    y.axpy(x, 0.3);
    EXPECT_TRUE(matches(y.to_vector(), 3, [&](Index i) { return ys[i] + Exact(0.3) * xs[i]; }));
    y.scale(x, Scalar<double>(this->context, 2));
    y.scale(y, 0.3);
    EXPECT_TRUE(matches(y.to_vector(), 2, [&](Index i) { return Exact(0.6) * xs[i]; }));
    y.scale(x, 0.7);
    EXPECT_TRUE(matches(y.to_vector(), 2, [&](Index i) { return Exact(0.7) * xs[i]; }));
  }
}

TYPED_TEST(Vendor, KeepsNaNWhenScalingByZero) {
  this->context.set_kernels(Kernels::vendor);
  DenseVector<TypeParam> x(this->context, {TypeParam(infinity)});
  x.scale(x, 0);
  EXPECT_TRUE(is_nan(x.get(0)));
}

using VendorOnGpu = OnGpu;

TEST_F(VendorOnGpu, IsUsedOnlyWhenAskedFor) {
  const DenseVector<Half> x(context, {300, 300});
  EXPECT_EQ(x.dot(x), 180000);
  context.set_kernels(Kernels::vendor);
  EXPECT_EQ(x.dot(x), infinity);  // cuBLAS returns a half
  context.set_kernels(Kernels::own);
  EXPECT_EQ(x.dot(x), 180000);
}

}  // namespace
}  // namespace lafem::test
