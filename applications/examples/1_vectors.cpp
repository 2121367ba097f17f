// Vectors in several precisions, and coefficients that never leave the device.
#include <lafem/lafem.hpp>

#include <cmath>
#include <cstdio>

using namespace lafem;

/// How far a vector moves when it is stored as T.
template <class T>
double rounding_of(const DenseVector<double>& x) {
  DenseVector<double> error = x.clone();
  error.axpy(x.convert<T>(), -1);
  return error.norm2() / x.norm2();
}

int main() try {
  const Context context;  // the GPU if there is one
  DenseVector<double> x(context, 1 << 20);
  DenseVector<double> y(context, x.size());
  x.fill_random(1);
  y.fill_random(2);
  std::printf("on %s\nfloat %.1e, Fixed16 %.1e, Half %.1e, BFloat16 %.1e\n", context.description().c_str(),
              rounding_of<float>(x), rounding_of<Fixed16>(x), rounding_of<Half>(x), rounding_of<BFloat16>(x));

  // Sums are taken in double whatever the storage, so this is not stuck at 2048.
  DenseVector<Half> ones(context, 100000);
  ones.fill(1);
  std::printf("100000 ones in Half add up to %.0f\n", ones.sum());

  // Takes x out of y. The results stay in Scalars, so nothing waits until the last line.
  Scalar<double> along(context);
  Scalar<double> squares(context);
  x.dot_with_own_norm2sqr(along, squares, y);
  y.axpy(x, -(along / squares));
  const double cosine = x.dot(y) / (x.norm2() * y.norm2());
  std::printf("the cosine between x and y is now %.1e\n", cosine);

  return ones.sum() == 100000 && rounding_of<Half>(x) < 0x1p-11 && std::abs(cosine) < 1e-12 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
