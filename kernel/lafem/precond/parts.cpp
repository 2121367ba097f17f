#include <lafem/container/containers.hpp>
#include <lafem/precond/direct/direct_setup.hpp>
#include <lafem/precond/part_operator.hpp>
#include <lafem/precond/parts.hpp>

namespace lafem::precond {

using detail::ArithmeticEntry;
using detail::Containers;
using detail::PartOperator;

namespace {

template <class T>
const PartOperator& operator_of(const Part<T>& part) {
  return static_cast<const PartOperator&>(detail::body_of(part));
}

template <class Result, class T>
Result part_of(Preconditioner kind, const LinearOperator<T>& a, const SolveOptions& options,
               bool analyses_only = false) {
  return Containers::around<Result>(
      PartOperator::with_one_level(Containers::body(a), options, kind, analyses_only));
}

}  // namespace

template <ArithmeticEntry T>
void Part<T>::refresh(const LinearOperator<T>& a) {
  operator_of(*this).refresh(Containers::body(a));
}

template <ArithmeticEntry T>
std::vector<std::string> Part<T>::notes() const {
  return operator_of(*this).report().notes;
}

template <ArithmeticEntry T>
std::vector<LevelSummary> Part<T>::levels() const {
  return operator_of(*this).report().levels;
}

template <ArithmeticEntry T>
Preconditioner Part<T>::kind() const {
  return operator_of(*this).kind();
}

template <ArithmeticEntry T>
DirectCost Direct<T>::cost() const {
  return static_cast<const detail::DirectSetup&>(operator_of(*this).setup()).cost();
}

template <ArithmeticEntry T>
std::vector<Index> Direct<T>::null_pivots() const {
  return operator_of(*this).report().null_pivots;
}

template <ArithmeticEntry T>
Part<T> jacobi(const LinearOperator<T>& a, const SolveOptions& options) {
  return part_of<Part<T>>(Preconditioner::jacobi, a, options);
}

template <ArithmeticEntry T>
Part<T> block_jacobi(const LinearOperator<T>& a, const SolveOptions& options) {
  return part_of<Part<T>>(Preconditioner::block_jacobi, a, options);
}

template <ArithmeticEntry T>
Part<T> chebyshev(const LinearOperator<T>& a, const SolveOptions& options) {
  return part_of<Part<T>>(Preconditioner::chebyshev, a, options);
}

template <ArithmeticEntry T>
Part<T> ilu0(const LinearOperator<T>& a, const SolveOptions& options) {
  return part_of<Part<T>>(Preconditioner::ilu0, a, options);
}

template <ArithmeticEntry T>
Part<T> ilu(const LinearOperator<T>& a, const SolveOptions& options) {
  return part_of<Part<T>>(Preconditioner::ilu, a, options);
}

template <ArithmeticEntry T>
Direct<T> direct(const LinearOperator<T>& a, const SolveOptions& options) {
  return part_of<Direct<T>>(Preconditioner::direct, a, options);
}

template <ArithmeticEntry T>
Direct<T> direct_analysis(const LinearOperator<T>& a, const SolveOptions& options) {
  return part_of<Direct<T>>(Preconditioner::direct, a, options, true);
}

#define LAFEM_INSTANTIATE_PARTS(T)                                              \
  template class Part<T>;                                                       \
  template class Direct<T>;                                                     \
  template Part<T> jacobi(const LinearOperator<T>&, const SolveOptions&);       \
  template Part<T> block_jacobi(const LinearOperator<T>&, const SolveOptions&); \
  template Part<T> chebyshev(const LinearOperator<T>&, const SolveOptions&);    \
  template Part<T> ilu0(const LinearOperator<T>&, const SolveOptions&);         \
  template Part<T> ilu(const LinearOperator<T>&, const SolveOptions&);          \
  template Direct<T> direct(const LinearOperator<T>&, const SolveOptions&);     \
  template Direct<T> direct_analysis(const LinearOperator<T>&, const SolveOptions&);
LAFEM_INSTANTIATE_PARTS(float)
LAFEM_INSTANTIATE_PARTS(double)
LAFEM_INSTANTIATE_PARTS(std::complex<float>)
LAFEM_INSTANTIATE_PARTS(std::complex<double>)

}  // namespace lafem::precond
