#include <lafem/arch/engine/report.hpp>
#include <lafem/arch/sparse/filter_tasks.hpp>
#include <lafem/arch/sparse/merge.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/assembly.hpp>
#include <lafem/container/sparse/connectivity.hpp>
#include <lafem/container/sparse/operator.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

using detail::ArithmeticEntry;
using detail::Connectivity;
using detail::connectivity_of;
using detail::fail;
using detail::Storage;

namespace {

template <class T>
detail::CsrView blocks_of(const LinearOperator<T>& a) {
  return static_cast<const detail::BlockCsrOperator&>(*detail::Containers::body(a)).view().blocks;
}

template <class V>
detail::ElementTerms<V> terms_of(const Connectivity& rows, const Connectivity& columns, int side,
                                 const void* matrices, std::complex<double> alpha) {
  return {rows.used.size(),
          rows.used,
          rows.by_node.offsets.view(),
          rows.by_node.places.view(),
          rows.per_element,
          columns.per_element,
          columns.nodes,
          columns.repeats,
          side,
          static_cast<const V*>(matrices),
          detail::cast<V>(detail::to_cell(alpha))};
}

void check_pattern(detail::CsrView a, const Connectivity& rows, const Connectivity& columns) {
  if (rows.count != columns.count)
    fail("Assembler: the rows have {} elements and the columns {}", rows.count, columns.count);
  if (rows.node_count != a.rows || columns.node_count != a.columns)
    fail("Assembler: the elements are for {} x {} nodes, and the matrix for {} x {}", rows.node_count,
         columns.node_count, a.rows, a.columns);
  a.values = nullptr;
  const auto outside = detail::collect<detail::FirstIndex>(rows.context, [&](detail::FirstIndex* first) {
    detail::arch::add_terms(rows.context, a, terms_of<float>(rows, columns, 1, nullptr, 0), first);
  });
  if (!outside.found()) return;
  const Index incidence = outside.value / columns.per_element;
  const Index element = incidence / rows.per_element;
  fail("Assembler: element {} couples the nodes {} and {}, which is outside the matrix's pattern", element,
       rows.nodes.get(incidence),
       columns.nodes.get(element * columns.per_element + outside.value % columns.per_element));
}

}  // namespace

template <ArithmeticEntry T>
Assembler<T>::Assembler(const LinearOperator<T>& a, const Elements& rows, const Elements& columns,
                        int block_size)
    : matrix_(a), rows_(rows), columns_(columns), block_size_(block_size) {
  detail::common_device("Assembler", a.context(), rows.context(), columns.context());
  check_pattern(blocks_of(a), connectivity_of(rows), connectivity_of(columns));
}

template <ArithmeticEntry T>
void Assembler<T>::add(const MatrixBatch<T>& matrices, Number<T> alpha) const {
  const Index rows = rows_.nodes_per_element() * block_size_;
  const Index columns = columns_.nodes_per_element() * block_size_;
  if (matrices.count() != rows_.count() || matrices.rows() != rows || matrices.columns() != columns)
    fail("add: {} matrices of {} x {} are needed, but there are {} of {} x {}", rows_.count(), rows, columns,
         matrices.count(), matrices.rows(), matrices.columns());
  add(matrices.entries(), alpha);
}

template <ArithmeticEntry T>
void Assembler<T>::add(const DenseVector<T>& entries, Number<T> alpha) const {
  detail::Device& device = detail::common_device("add", matrix_.context(), entries.context());
  const Index each =
      Index{rows_.nodes_per_element()} * columns_.nodes_per_element() * block_size_ * block_size_;
  if (entries.size() != rows_.count() * each)
    fail("add: {} matrices of {} entries are needed, but there are {} entries", rows_.count(), each,
         entries.size());
  if (detail::Containers::body(matrix_)->reads(detail::view_of(entries)))
    fail("add: the element matrices overlap the matrix");
  detail::arch::add_terms(device, blocks_of(matrix_),
                          terms_of<Storage<T>>(connectivity_of(rows_), connectivity_of(columns_), block_size_,
                                               entries.data(), alpha));
}

template <ArithmeticEntry T>
void add_element_vectors(DenseVector<T>& b, const Elements& elements, const DenseVector<T>& vectors,
                         Number<T> alpha) {
  const char* const name = "add_element_vectors";
  const Connectivity& c = connectivity_of(elements);
  detail::Device& device = detail::common_device(name, b.context(), c.context, vectors.context());
  const Index side = b.size() / detail::larger<Index>(c.node_count, 1);
  if (b.size() != side * c.node_count || side > INT32_MAX || vectors.size() != side * c.nodes.size())
    fail("{}: {} elements of {} nodes among {} cannot take {} entries to a vector of size {}", name, c.count,
         c.per_element, c.node_count, vectors.size(), b.size());
  if (overlap(detail::view_of(b), detail::view_of(vectors))) fail("{}: the output overlaps the input", name);
  using V = Storage<T>;
  detail::for_each(device, c.used.size() * side,
                   detail::arch::AddElementEntries<V>{
                       reinterpret_cast<V*>(b.data()), reinterpret_cast<const V*>(vectors.data()), c.used,
                       c.by_node.offsets.view(), c.by_node.places.view(), static_cast<int>(side),
                       detail::cast<V>(detail::to_cell(alpha))});
}

template class Assembler<float>;
template class Assembler<double>;
template class Assembler<std::complex<float>>;
template class Assembler<std::complex<double>>;

using Cf = std::complex<float>;
using Cd = std::complex<double>;
template void add_element_vectors(DenseVector<float>&, const Elements&, const DenseVector<float>&, double);
template void add_element_vectors(DenseVector<double>&, const Elements&, const DenseVector<double>&, double);
template void add_element_vectors(DenseVector<Cf>&, const Elements&, const DenseVector<Cf>&, Cd);
template void add_element_vectors(DenseVector<Cd>&, const Elements&, const DenseVector<Cd>&, Cd);

}  // namespace lafem
