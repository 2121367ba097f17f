#include <lafem/c_api/handles.hpp>
#include <lafem/container/dense_eigenpairs.hpp>
#include <lafem/eigen/eigen_solver.hpp>

#include <algorithm>

using namespace lafem;
using namespace lafem::detail::c;

namespace {

template <class Handle>
int find_pairs(double* values, lafem_matrix* x, double* residuals, const Handle* k, const Handle* m,
               const double* near, const lafem_options* options) {
  return with_all_ranks(k, [&]<class Matrix, class T>(const Matrix& stiffness, T) {
    need(values);
    DenseMatrix<T>& vectors = holding<DenseMatrix<T>>(x, "X");
    if (vectors.rows() != stiffness.rows())
      detail::fail("eigenpairs: X has {} rows, and the matrix {}", vectors.rows(), stiffness.rows());
    const EigenOptions wanted{vectors.columns(), near != nullptr ? std::optional(*near) : std::nullopt,
                              options_for(options)};
    EigenResult<T> result =
        m != nullptr ? eigenpairs(stiffness, holding<Matrix>(m, "M"), wanted) : eigenpairs(stiffness, wanted);
    vectors.copy(result.vectors.matrix());
    std::ranges::copy(result.values, values);
    if (residuals != nullptr) std::ranges::copy(result.residuals, residuals);
    return report_outcome({.status = result.status,
                           .message = result.message,
                           .preconditioner = result.preconditioner,
                           .notes = result.notes,
                           .at_rounding_floor = result.at_rounding_floor},
                          "lobpcg");
  });
}

}  // namespace

int lafem_eigenpairs(double* values, lafem_matrix* x, double* residuals, const lafem_csr* k,
                     const lafem_csr* m, const double* near, const lafem_options* options) {
  return find_pairs(values, x, residuals, k, m, near, options);
}

int lafem_eigenpairs_global(double* values, lafem_matrix* x, double* residuals, const lafem_global_csr* k,
                            const lafem_global_csr* m, const double* near, const lafem_options* options) {
  return find_pairs(values, x, residuals, k, m, near, options);
}

int lafem_dense_eigenpairs(double* values, lafem_matrix* x, const lafem_matrix* a, const lafem_matrix* m) {
  return with(a, [&]<class T>(const auto& matrix, T) {
    if constexpr (detail::ArithmeticEntry<T>) {
      need(values);
      DenseMatrix<T>& vectors = holding<DenseMatrix<T>>(x, "X");
      const DenseEigenpairs<T> pairs =
          m != nullptr ? dense_eigenpairs(matrix, holding<DenseMatrix<T>>(m, "M")) : dense_eigenpairs(matrix);
      vectors.copy(pairs.vectors);
      std::ranges::copy(pairs.values, values);
    } else {
      detail::fail("eigenpairs: the matrix cannot have the format {}", detail::name_of(detail::format_of<T>));
    }
  });
}
