#include <lafem/arch/dense/entrywise.hpp>
#include <lafem/arch/dense/factorize.hpp>
#include <lafem/container/factorization.hpp>

namespace lafem::detail {

template <ArithmeticEntry T>
Factorization<T>::Factorization(const DenseMatrix<T>& a, std::optional<Uplo> triangle, Check when)
    : factors_(std::make_shared<arch::Factors>(a.context(), view_of(a), triangle)) {
  if (when == Check::now) check();
}

template <ArithmeticEntry T>
void Factorization<T>::check() const {
  factors_->check();
}

template <ArithmeticEntry T>
void Factorization<T>::solve(DenseVector<T>& b) const {
  common_device("solve", factors_->context(), b.context());
  factors_->solve(MatrixView::column(view_of(b)), Op::none);
}

template <ArithmeticEntry T>
void Factorization<T>::solve_with(DenseMatrix<T>& b, Op op) const {
  common_device("solve", factors_->context(), b.context());
  factors_->solve(view_of(b), op);
}

template <ArithmeticEntry T>
DenseMatrix<T> Factorization<T>::inverse() const {
  auto result = DenseMatrix<T>::identity(factors_->context(), factors_->matrix().rows);
  solve(result);
  return result;
}

template <ArithmeticEntry T>
DenseMatrix<T> Factorization<T>::copy_of_factors() const {
  DenseMatrix<T> result(factors_->context(), factors_->matrix().rows, factors_->matrix().rows, uninitialized);
  arch::copy(*device_of(result.context()), view_of(result), factors_->matrix());
  return result;
}

template class Factorization<float>;
template class Factorization<double>;
template class Factorization<std::complex<float>>;
template class Factorization<std::complex<double>>;

}  // namespace lafem::detail
