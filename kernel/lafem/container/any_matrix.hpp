// Where DenseMatrix's templates over two formats lose their types.
#pragma once

#include <lafem/arch/dense/modes.hpp>
#include <lafem/arch/engine/matrix_view.hpp>
#include <lafem/runtime/context.hpp>
#include <lafem/scalar/entry.hpp>

namespace lafem {

template <detail::Entry T>
class DenseMatrix;

namespace detail {

template <class T>
MatrixView view_of(const DenseMatrix<T>& a) {
  return {const_cast<T*>(a.data()), a.rows(), a.columns(), a.leading_dimension(), format_of<T>};
}

/// Products of U give a T: the same type, or float from a 16-bit one.
template <class U, class T>
concept MultipliesTo = std::same_as<U, T> || (OneOf<U, Half, BFloat16> && std::same_as<T, float>);

/// A container without its static type.
struct AnyMatrix {
  template <class T>
  AnyMatrix(const DenseMatrix<T>& a) : context(a.context()), view(view_of(a)) {}
  AnyMatrix(const Context& where, const MatrixView& matrix) : context(where), view(matrix) {}

  const Context& context;
  MatrixView view;
};

void copy_matrix(const AnyMatrix& y, const AnyMatrix& x);
void gemm(const AnyMatrix& c, const AnyMatrix& a, Op op_a, const AnyMatrix& b, Op op_b,
          std::complex<double> alpha, std::complex<double> beta, const DenseOptions& options);
void trmm(const AnyMatrix& c, const AnyMatrix& t, const AnyMatrix& b, TriangleModes modes,
          std::complex<double> alpha, const DenseOptions& options);
void trsm(const AnyMatrix& c, const AnyMatrix& t, const AnyMatrix& b, TriangleModes modes,
          std::complex<double> alpha, const DenseOptions& options);

}  // namespace detail

}  // namespace lafem
