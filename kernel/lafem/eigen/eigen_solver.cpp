#include <lafem/container/containers.hpp>
#include <lafem/eigen/eigen_driver.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

using detail::ArithmeticEntry;
using detail::Containers;

template <ArithmeticEntry T>
struct EigenSolver<T>::State : detail::EigenDriver<T> {
  using detail::EigenDriver<T>::EigenDriver;
};

template <ArithmeticEntry T>
EigenSolver<T>::EigenSolver(const LinearOperator<T>& k, const EigenOptions& options)
    : state_(detail::together(
          k.context(), [&] { return std::make_unique<State>(Containers::body(k), nullptr, options); })) {}

template <ArithmeticEntry T>
EigenSolver<T>::EigenSolver(const LinearOperator<T>& k, const LinearOperator<T>& m,
                            const EigenOptions& options)
    : state_(detail::together(k.context(), [&] {
        return std::make_unique<State>(Containers::body(k), Containers::body(m), options);
      })) {}

template <ArithmeticEntry T>
EigenSolver<T>::EigenSolver(EigenSolver&& other) noexcept = default;

template <ArithmeticEntry T>
EigenSolver<T>& EigenSolver<T>::operator=(EigenSolver&& other) noexcept = default;

template <ArithmeticEntry T>
EigenSolver<T>::~EigenSolver() = default;

template <ArithmeticEntry T>
EigenResult<T> EigenSolver<T>::solve() {
  return detail::together(state().context(), [&] { return state().solve(); });
}

template <ArithmeticEntry T>
void EigenSolver<T>::refresh(const LinearOperator<T>& k) {
  detail::together(state().context(), [&] { state().refresh(Containers::body(k), nullptr); });
}

template <ArithmeticEntry T>
void EigenSolver<T>::refresh(const LinearOperator<T>& k, const LinearOperator<T>& m) {
  detail::together(state().context(), [&] { state().refresh(Containers::body(k), Containers::body(m)); });
}

template <ArithmeticEntry T>
typename EigenSolver<T>::State& EigenSolver<T>::state() {
  if (!state_) detail::fail("an EigenSolver is used after it was moved from");
  return *state_;
}

template class EigenSolver<float>;
template class EigenSolver<double>;
template class EigenSolver<std::complex<float>>;
template class EigenSolver<std::complex<double>>;

}  // namespace lafem
