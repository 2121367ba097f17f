#include "support/vectors.hpp"

#include <lafem/fused.hpp>

namespace lafem::test {
namespace {

using namespace fused;

constexpr auto axpy_with_sums = [](auto a, auto x, auto& y, auto& squares, auto& dot, auto& peak) {
  y += a * x;
  squares += abs2(y);
  dot += conj(x) * y;
  peak.take(-abs(x));
};

constexpr auto everything = [](auto x, auto& y, auto& z) {
  const auto clamped = max(min(x, 3), -1.5);
  y = select(x > 0 && !(x >= 9), sqrt(x), clamped / 2) +
      select(x == 4 || x != clamped + (x - clamped), 100, 0);
  y -= select(x <= -2, exp(log(-x)) * (sin(x) * sin(x) + cos(x) * cos(x)), 0.0F);
  z = x * std::complex<double>(0, 0.1) + imag(z) + real(z);
  z /= select(x < 5, 1, infinity);
};

template <class T>
class UserKernels : public OnBackend {};
TYPED_TEST_SUITE(UserKernels, VectorFormats, FormatName);

TYPED_TEST(UserKernels, MatchTheOracle) {
  using T = TypeParam;
  const auto a = entry<Number<T>>({0.7, -0.4});
  for (const Index n : {0, 45, 9001}) {
    const Sample<T> x(this->context, n, 1);
    Sample<T> y(this->context, n, 2);
    Scalar<double> squares(this->context);
    Scalar<Number<T>> dot(this->context);
    Scalar<double> peak(this->context);
    run(axpy_with_sums, Scalar<Number<T>>(this->context, a), in(x.v), inout(y.v), sum(squares), sum(dot),
        max(peak));

    const auto updated = [&](Index i) { return y[i] + a * x[i]; };
    EXPECT_TRUE(holds(y.v, 3, updated));
    EXPECT_TRUE(sums_to<T>(squares.get(), n, 13, [&](Index i) { return updated(i).conj() * updated(i); }));
    EXPECT_TRUE(sums_to<T>(dot.get(), n, 8, [&](Index i) { return x[i].conj() * updated(i); }));
    double least = infinity;
    for (const Exact& value : x.values) least = std::min(least, value.magnitude());
    EXPECT_TRUE(peak.get() == -least || is_within(peak.get(), -least, 3 * roundoff<T> * least));
  }
}

using UserKernel = OnBackend;

TEST_F(UserKernel, EveryFunctionInAMixOfFormats) {
  const DenseVector<Half> x(context, {4, 9, -1, -4});
  DenseVector<float> y(context, 4);
  DenseVector<Z> z(context, {1, Z(1, 2), Z(1, 2), 0});
  run(everything, in(x), out(y), inout(z));
  EXPECT_THAT(y.to_vector(), testing::ElementsAre(102, 1.5, -0.5, -4.75));
  EXPECT_THAT(z.to_vector(),
              testing::ElementsAre(Z(1, 0.4), Z(0), Z(3, -0.1), Z(0, -0.4)));  // 0.1 kept all its bits
}

TEST_F(UserKernel, MistakesAreNamed) {
  DenseVector<double> x(context, 4);
  const auto copy = [](auto from, auto& to) { to = from + 0; };
  EXPECT_THAT([&] { run([](auto from, auto to) { to = from * 2; }, in(x), out(x)); },
              fails_with("operand 1", "auto&"));
  auto tail = x.range(1, 3);
  EXPECT_THAT([&] { run(copy, in(x), out(tail)); }, fails_with("fused", "4 and 3"));
  EXPECT_THAT([&] { run(copy, in(x.range(0, 3)), out(tail)); }, fails_with("overlaps"));
  EXPECT_THAT([&] { run(copy, in(x.clone(host)), out(x)); }, fails_with("different contexts"));
}

#if LAFEM_HAS_CUDA
/// Needs no GPU.
TEST_F(UserKernel, GeneratedSourceCompilesAndIsCached) {
  DenseVector<Half> half(host, 1);
  DenseVector<Fixed16> fixed(host, 1);
  DenseVector<ComplexFixed16> complex(host, 1);
  DenseVector<Z> wide(host, 1);
  Scalar<double> real_result(host);
  Scalar<Z> complex_result(host);
  const auto source = []<class Kernel, class... Operand>(Kernel, const Operand&... operand) {
    return detail::symbolic::UserFunctor<
        Kernel, typename std::remove_cvref_t<decltype(detail::symbolic::tagged(operand))>::Role...>::source();
  };
  for (const std::string& text : {source(everything, in(half), out(fixed), inout(wide)),
                                  source(axpy_with_sums, 2.0, in(complex), inout(complex), sum(real_result),
                                         sum(complex_result), max(real_result))}) {
    for (const int architecture : {75, 90}) {
      const std::string code = detail::cuda::compile(text, architecture);
      EXPECT_TRUE(code.starts_with("\177ELF"));
      EXPECT_EQ(detail::cuda::compile(text, architecture), code);
    }
  }
  EXPECT_GE(std::distance(std::filesystem::directory_iterator(cache_folder), {}), 4);
  const int newer_than_nvrtc = 990;
  EXPECT_THAT(detail::cuda::compile("__global__ void f() {}", newer_than_nvrtc),
              testing::HasSubstr(".target sm_"));
  EXPECT_THAT([] { detail::cuda::compile("nonsense", 90); }, fails_with<DeviceError>("NVRTC", "nonsense"));
}
#endif

}  // namespace
}  // namespace lafem::test
