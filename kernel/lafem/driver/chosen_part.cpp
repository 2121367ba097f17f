#include <lafem/container/containers.hpp>
#include <lafem/coupled/coupled.hpp>
#include <lafem/driver/analyze.hpp>
#include <lafem/driver/chosen_part.hpp>
#include <lafem/multigrid/multigrid.hpp>
#include <lafem/precond/part_operator.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::precond {

template <detail::ArithmeticEntry T>
Part<T> by_options(const LinearOperator<T>& a, const SolveOptions& options) {
  switch (options.preconditioner) {
    case Preconditioner::automatic: {
      SolveOptions chosen = options;
      chosen.preconditioner = analyze(a, options).preconditioner;
      chosen.direct.allow_singular =
          chosen.direct.allow_singular || chosen.preconditioner == Preconditioner::direct;
      return by_options(a, chosen);
    }
    case Preconditioner::user:
      detail::fail("a preconditioner of your own is an operator already, and no part is made of it");
    case Preconditioner::multigrid: return multigrid(a, options);
    case Preconditioner::field_split: return field_split(a, options);
    case Preconditioner::auxiliary_space: return auxiliary_space(a, options);
    default:
      return detail::Containers::around<Part<T>>(
          detail::PartOperator::with_one_level(detail::Containers::body(a), options, options.preconditioner));
  }
}

template Part<float> by_options(const LinearOperator<float>&, const SolveOptions&);
template Part<double> by_options(const LinearOperator<double>&, const SolveOptions&);
template Part<std::complex<float>> by_options(const LinearOperator<std::complex<float>>&,
                                              const SolveOptions&);
template Part<std::complex<double>> by_options(const LinearOperator<std::complex<double>>&,
                                               const SolveOptions&);

}  // namespace lafem::precond
