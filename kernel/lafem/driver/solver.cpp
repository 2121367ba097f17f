#include <lafem/container/containers.hpp>
#include <lafem/driver/driver.hpp>
#include <lafem/driver/solver.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

using detail::ArithmeticEntry;

template <ArithmeticEntry T>
Solver<T>::Solver(const LinearOperator<T>& a, const SolveOptions& options)
    : driver_(detail::together(a.context(), [&] {
        return std::make_unique<detail::Driver>(detail::Containers::body(a), options);
      })) {}

template <ArithmeticEntry T>
Solver<T>::Solver(Solver&& other) noexcept = default;

template <ArithmeticEntry T>
Solver<T>& Solver<T>::operator=(Solver&& other) noexcept = default;

template <ArithmeticEntry T>
Solver<T>::~Solver() = default;

template <ArithmeticEntry T>
SolveResult Solver<T>::solve(DenseVector<T>& x, const DenseVector<T>& b) {
  return detail::together(driver().context(), [&] {
    detail::common_device("solve", driver().context(), x.context(), b.context());
    return driver().solve(detail::view_of(x), detail::view_of(b));
  });
}

template <ArithmeticEntry T>
std::vector<SolveResult> Solver<T>::solve(MultiVector<T>& x, const MultiVector<T>& b) {
  return detail::together(driver().context(), [&] {
    detail::common_device("solve", driver().context(), x.context(), b.context());
    return driver().solve(detail::Containers::list(x), detail::Containers::list(b));
  });
}

template <ArithmeticEntry T>
void Solver<T>::refresh(const LinearOperator<T>& a) {
  detail::together(a.context(), [&] { driver().refresh(detail::Containers::body(a), nullptr); });
}

template <ArithmeticEntry T>
void Solver<T>::refresh(const LinearOperator<T>& a, const AnyOperator& preconditioner_matrix) {
  detail::together(a.context(),
                   [&] { driver().refresh(detail::Containers::body(a), &preconditioner_matrix); });
}

template <ArithmeticEntry T>
void Solver<T>::set_limits(double tolerance, Index max_iterations) {
  detail::together(driver().context(), [&] { driver().set_limits(tolerance, max_iterations); });
}

template <ArithmeticEntry T>
detail::Driver& Solver<T>::driver() {
  if (!driver_) detail::fail("a Solver is used after it was moved from");
  return *driver_;
}

template class Solver<float>;
template class Solver<double>;
template class Solver<std::complex<float>>;
template class Solver<std::complex<double>>;

}  // namespace lafem
