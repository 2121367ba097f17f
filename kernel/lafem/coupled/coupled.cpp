#include <lafem/container/containers.hpp>
#include <lafem/coupled/auxiliary_space.hpp>
#include <lafem/coupled/coupled.hpp>
#include <lafem/coupled/field_split.hpp>
#include <lafem/precond/part_operator.hpp>

namespace lafem::precond {

using detail::ArithmeticEntry;
using detail::Containers;
using detail::PartOperator;

template <ArithmeticEntry T>
Part<T> field_split(const LinearOperator<T>& a, const SolveOptions& options) {
  const auto make = [](const detail::ScaledMatrix& matrix, const SolveOptions& settings) {
    return detail::make_field_split_setup(matrix, settings, settings.method == Method::minres);
  };
  return Containers::around<Part<T>>(
      PartOperator::make(Containers::body(a), options, Preconditioner::field_split, {make}));
}

template <ArithmeticEntry T>
Part<T> auxiliary_space(const LinearOperator<T>& a, const SolveOptions& options) {
  return Containers::around<Part<T>>(PartOperator::make(
      Containers::body(a), options, Preconditioner::auxiliary_space, {detail::make_auxiliary_space_setup}));
}

#define LAFEM_INSTANTIATE_COUPLED(T)                                           \
  template Part<T> field_split(const LinearOperator<T>&, const SolveOptions&); \
  template Part<T> auxiliary_space(const LinearOperator<T>&, const SolveOptions&);
LAFEM_INSTANTIATE_COUPLED(float)
LAFEM_INSTANTIATE_COUPLED(double)
LAFEM_INSTANTIATE_COUPLED(std::complex<float>)
LAFEM_INSTANTIATE_COUPLED(std::complex<double>)

}  // namespace lafem::precond
