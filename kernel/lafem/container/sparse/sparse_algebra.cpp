#include <lafem/arch/copy.hpp>
#include <lafem/arch/indexed.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/ordering.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/operator.hpp>
#include <lafem/container/sparse/sparse_algebra.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

namespace arch = detail::arch;
using detail::ArithmeticEntry;
using detail::Cell;
using detail::Containers;
using detail::CsrStorage;
using detail::fail;

namespace {

void check_shape(const char* name, const CsrStorage& c, const CsrStorage& a, Index rows, Index columns) {
  detail::common_device(name, c.context, a.context);
  if (c.rows != rows || c.columns != columns)
    fail("{}: a {} x {} matrix stands where one of {} x {} is needed", name, c.rows, c.columns, rows,
         columns);
}

void check_factors(const CsrStorage& a, const CsrStorage& b) {
  detail::common_device("product", a.context, b.context);
  if (a.columns != b.rows)
    fail("product: a {} x {} matrix cannot multiply one of {} x {}", a.rows, a.columns, b.rows, b.columns);
}

void refuse_outside(const char* name, const char* whose, Index row) {
  if (row >= 0) fail("{}: row {} of {} has an entry outside the result's pattern", name, row, whose);
}

CsrStorage sum_on(const CsrStorage& pattern, const CsrStorage& a, const CsrStorage& b, Cell alpha,
                  Cell beta) {
  CsrStorage c = arch::zeros_like(pattern, a.format);
  refuse_outside("sum", "A", arch::add_entries({c.view()}, a, alpha));
  refuse_outside("sum", "B", arch::add_entries({c.view()}, b, beta));
  return c;
}

void take_values(const CsrStorage& c, const CsrStorage& from) {
  arch::copy(c.context, c.value_view(), from.value_view());
}

}  // namespace

template <ArithmeticEntry T>
SparseMatrixCSR<T> sum(const SparseMatrixCSR<T>& a, const SparseMatrixCSR<T>& b, Number<T> alpha,
                       Number<T> beta) {
  const CsrStorage& left = Containers::storage(a);
  const CsrStorage& right = Containers::storage(b);
  check_shape("sum", right, left, left.rows, left.columns);
  return Containers::csr<T>(
      sum_on(arch::united_pattern(left, right), left, right, detail::to_cell(alpha), detail::to_cell(beta)));
}

template <ArithmeticEntry T>
SparseMatrixCSR<T> product(const SparseMatrixCSR<T>& a, const SparseMatrixCSR<T>& b) {
  check_factors(Containers::storage(a), Containers::storage(b));
  return Containers::csr<T>(arch::product(Containers::storage(a), Containers::storage(b)));
}

template <ArithmeticEntry T>
SparseMatrixCSR<T> diagonal_matrix(const DenseVector<T>& d) {
  detail::check_sparse_shape("diagonal_matrix", d.size(), d.size());
  return Containers::csr<T>(arch::diagonal_matrix(d.context(), detail::view_of(d)));
}

template <ArithmeticEntry T>
SparseMatrixCSR<T> selection_matrix(const IndexMap& map) {
  detail::check_sparse_shape("selection_matrix", map.size(), map.extent());
  return Containers::csr<T>(arch::selection_matrix(map.context(), detail::format_of<T>,
                                                   detail::view_of(map).indices, map.size(), map.extent()));
}

void detail::check_selection(const Operator& a, const IndexMap& rows, const IndexMap& columns) {
  common_device("submatrix", a.context, rows.context(), columns.context());
  if (rows.extent() != a.rows || columns.extent() != a.columns)
    fail("submatrix: the matrix is {} x {}, and the maps are for {} rows and {} columns", a.rows, a.columns,
         rows.extent(), columns.extent());
}

template <ArithmeticEntry T>
SparseMatrixCSR<T> submatrix(const SparseMatrixCSR<T>& a, const IndexMap& rows, const IndexMap& columns) {
  detail::check_selection(*Containers::body(a), rows, columns);
  const CsrStorage kept_rows =
      arch::select_rows(Containers::storage(a), detail::view_of(rows).indices, rows.size());
  return product(Containers::csr<T>(kept_rows), selection_matrix<T>(columns).transposed());
}

template <ArithmeticEntry T>
void assign_sum(SparseMatrixCSR<T>& c, const SparseMatrixCSR<T>& a, const SparseMatrixCSR<T>& b,
                Number<T> alpha, Number<T> beta) {
  const CsrStorage& result = Containers::storage(c);
  for (const auto* term : {&a, &b})
    check_shape("sum", Containers::storage(*term), result, c.rows(), c.columns());
  take_values(result, sum_on(result, Containers::storage(a), Containers::storage(b), detail::to_cell(alpha),
                             detail::to_cell(beta)));
}

template <ArithmeticEntry T>
void assign_product(SparseMatrixCSR<T>& c, const SparseMatrixCSR<T>& a, const SparseMatrixCSR<T>& b) {
  const CsrStorage& result = Containers::storage(c);
  check_factors(Containers::storage(a), Containers::storage(b));
  check_shape("product", result, Containers::storage(a), a.rows(), b.columns());
  const CsrStorage fresh = arch::zeros_like(result, result.format);
  refuse_outside("product", "A B", arch::add_product(fresh, Containers::storage(a), Containers::storage(b)));
  take_values(result, fresh);
}

template <ArithmeticEntry T>
void assign(SparseMatrixCSR<T>& c, const SparseMatrixCSR<T>& a, Op op) {
  const CsrStorage& result = Containers::storage(c);
  const bool transposed = op == Op::transpose || op == Op::conjugate_transpose;
  check_shape("assign", result, Containers::storage(a), transposed ? a.columns() : a.rows(),
              transposed ? a.rows() : a.columns());
  const CsrStorage fresh = arch::zeros_like(result, result.format);
  refuse_outside("assign", "A",
                 arch::add_entries({fresh.view()}, Containers::storage(a), {1, 0}, transposed,
                                   op == Op::conjugate_transpose || op == Op::conjugate));
  take_values(result, fresh);
}

template <ArithmeticEntry T>
IndexMap reverse_cuthill_mckee(const SparseMatrixCSR<T>& a) {
  if (a.rows() != a.columns())
    fail("reverse_cuthill_mckee: the matrix is {} x {}, not square", a.rows(), a.columns());
  return {a.context(), arch::reverse_cuthill_mckee(Containers::storage(a)), a.rows()};
}

#define LAFEM_INSTANTIATE(T)                                                                               \
  template SparseMatrixCSR<T> sum(const SparseMatrixCSR<T>&, const SparseMatrixCSR<T>&, Number<T>,         \
                                  Number<T>);                                                              \
  template SparseMatrixCSR<T> product(const SparseMatrixCSR<T>&, const SparseMatrixCSR<T>&);               \
  template void assign_sum(SparseMatrixCSR<T>&, const SparseMatrixCSR<T>&, const SparseMatrixCSR<T>&,      \
                           Number<T>, Number<T>);                                                          \
  template void assign_product(SparseMatrixCSR<T>&, const SparseMatrixCSR<T>&, const SparseMatrixCSR<T>&); \
  template void assign(SparseMatrixCSR<T>&, const SparseMatrixCSR<T>&, Op);                                \
  template SparseMatrixCSR<T> diagonal_matrix(const DenseVector<T>&);                                      \
  template SparseMatrixCSR<T> selection_matrix(const IndexMap&);                                           \
  template SparseMatrixCSR<T> submatrix(const SparseMatrixCSR<T>&, const IndexMap&, const IndexMap&);      \
  template IndexMap reverse_cuthill_mckee(const SparseMatrixCSR<T>&);
LAFEM_INSTANTIATE(float)
LAFEM_INSTANTIATE(double)
LAFEM_INSTANTIATE(std::complex<float>)
LAFEM_INSTANTIATE(std::complex<double>)

}  // namespace lafem
