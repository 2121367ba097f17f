#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/sparse_algebra.hpp>
#include <lafem/global/global_algebra.hpp>
#include <lafem/global/split_algebra.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

using namespace detail;

template <ArithmeticEntry T>
GlobalMatrix<T> sum(const GlobalMatrix<T>& a, const GlobalMatrix<T>& b, Number<T> alpha, Number<T> beta) {
  return together(a.context(), [&] {
    common_device("sum", a.context(), b.context());
    if (a.rows() != b.rows() || a.columns() != b.columns())
      fail("sum: this rank has {} x {} of one matrix, and {} x {} of the other", a.rows(), a.columns(),
           b.rows(), b.columns());
    return Partitions::matrix<GlobalMatrix<T>>(matrix_sum(scaled_copy(Partitions::split(a), to_cell(alpha)),
                                                          scaled_copy(Partitions::split(b), to_cell(beta))),
                                               a.row_partition(), a.column_partition());
  });
}

template <ArithmeticEntry T>
GlobalMatrix<T> product(const GlobalMatrix<T>& a, const GlobalMatrix<T>& b) {
  return together(a.context(), [&] {
    common_device("product", a.context(), b.context());
    if (a.columns() != b.rows())
      fail("product: this rank has {} columns of the first matrix, and {} rows of the second", a.columns(),
           b.rows());
    return Partitions::matrix<GlobalMatrix<T>>(matrix_product(Partitions::split(a), Partitions::split(b)),
                                               a.row_partition(), b.column_partition());
  });
}

template <ArithmeticEntry T>
GlobalMatrix<T> submatrix(const GlobalMatrix<T>& a, const IndexMap& rows, const IndexMap& columns) {
  return together(a.context(), [&] {
    check_selection(*Containers::body(a), rows, columns);
    const auto selection = [](const IndexMap& map) {
      return SplitCsr::of(Containers::storage(selection_matrix<T>(map)));
    };
    const SplitCsr kept_rows = matrix_product(selection(rows), Partitions::split(a));
    return Partitions::matrix<GlobalMatrix<T>>(
        matrix_product(kept_rows, transpose(selection(columns), false)), {a.context(), rows.size()},
        {a.context(), columns.size()});
  });
}

#define LAFEM_INSTANTIATE_GLOBAL(T)                                                                   \
  template GlobalMatrix<T> sum(const GlobalMatrix<T>&, const GlobalMatrix<T>&, Number<T>, Number<T>); \
  template GlobalMatrix<T> product(const GlobalMatrix<T>&, const GlobalMatrix<T>&);                   \
  template GlobalMatrix<T> submatrix(const GlobalMatrix<T>&, const IndexMap&, const IndexMap&);
LAFEM_INSTANTIATE_GLOBAL(float)
LAFEM_INSTANTIATE_GLOBAL(double)
LAFEM_INSTANTIATE_GLOBAL(std::complex<float>)
LAFEM_INSTANTIATE_GLOBAL(std::complex<double>)

}  // namespace lafem
