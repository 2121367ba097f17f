#include <lafem/arch/copy.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/csr_builder.hpp>
#include <lafem/global/global_matrix.hpp>
#include <lafem/global/graph_partition.hpp>
#include <lafem/global/split_algebra.hpp>
#include <lafem/global/split_operator.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

namespace detail {
namespace {

std::shared_ptr<Operator> operator_for(const SplitCsr& a, const Partition& rows, int block_size) {
  auto body = std::make_shared<SplitOperator>(a);
  body->row_ids = Partitions::ids(rows);
  body->block_size = block_size;
  return body;
}

void check_global_entry(const char* operation, Index place, Index row, Index column, const Partition& rows,
                        const Partition& columns) {
  if (row < 0 || row >= rows.global_size() || column < 0 || column >= columns.global_size())
    fail("{}: entry {}, at ({}, {}), is outside the {} x {} matrix", operation, place, row, column,
         rows.global_size(), columns.global_size());
}

/// each(take) calls take(row, column, value), with global indices.
template <class T, class Each>
SplitCsr split_from(const Partition& row_partition, const Partition& column_partition, Index count,
                    const Each& each) {
  const Context& context = row_partition.context();
  common_device("GlobalMatrix", context, column_partition.context());
  const Ranges& rows = Partitions::ranges(row_partition);
  const Ranges& columns = Partitions::ranges(column_partition);
  check_sparse_shape("a rank's part of a matrix", rows.own(), columns.own());
  GlobalEntries further;
  each([&](Index row, Index column, const T& value) {
    if (!rows.owns(row) || !columns.owns(column)) further.push_back({row, column, to_cell(value)});
  });
  CsrBuilder<T> own(rows.own(), columns.own());
  own.scatter(count, [&](const auto& take) {
    each([&](Index row, Index column, const T& value) {
      if (rows.owns(row) && columns.owns(column)) take(row - rows.first(), column - columns.first(), value);
    });
  });
  return SplitCsr::assemble(context, Containers::storage(std::move(own).finish(context.local())), {rows},
                            {columns}, std::move(further));
}

SplitCsr required_entries(const char* operation, const Operator& a) {
  std::optional<SplitCsr> entries = split_entries(a);
  if (!entries) fail("{}: the operator is matrix-free, or has a part that is", operation);
  return *std::move(entries);
}

std::vector<Index> inverse_of(const std::vector<Index>& permutation) {
  std::vector<Index> inverse(permutation.size());
  for (Index i = 0; i < std::ssize(permutation); ++i) inverse[permutation[i]] = i;
  return inverse;
}

}  // namespace
}  // namespace detail

using namespace detail;

template <ArithmeticEntry T>
GlobalMatrix<T>::GlobalMatrix(std::shared_ptr<Operator> body, const Partition& rows, const Partition& columns)
    : SparseMatrix<T>(std::move(body)), rows_(rows), columns_(columns), nonzeros_(split().nonzeros()) {}

template <ArithmeticEntry T>
GlobalMatrix<T>::GlobalMatrix(const SplitCsr& a, const Partition& rows, const Partition& columns,
                              int block_size)
    : GlobalMatrix(operator_for(a, rows, block_size), rows, columns) {}

template <ArithmeticEntry T>
const SplitCsr& GlobalMatrix<T>::split() const {
  return static_cast<const SplitOperator&>(*this->body()).matrix;
}

template <ArithmeticEntry T>
std::shared_ptr<Operator> GlobalMatrix<T>::in_format(Format format) const {
  return together(this->context(), [&] {
    return operator_for(split().in_format(format), rows_,
                        static_cast<const SplitOperator&>(*this->body()).block_size);
  });
}

template <ArithmeticEntry T>
GlobalMatrix<T> GlobalMatrix<T>::from_triplets(const Partition& rows, const Partition& columns,
                                               std::span<const Triplet<T>> entries) {
  return together(rows.context(), [&] {
    for (Index k = 0; const Triplet<T>& entry : entries)
      check_global_entry("from_triplets", k++, entry.row, entry.column, rows, columns);
    const auto each = [&](const auto& take) {
      for (const auto& [row, column, value] : entries) take(row, column, value);
    };
    return GlobalMatrix(split_from<T>(rows, columns, std::ssize(entries), each), rows, columns);
  });
}

template <ArithmeticEntry T>
GlobalMatrix<T> GlobalMatrix<T>::from_arrays(const Partition& rows, const Partition& columns,
                                             IndexSpan row_offsets, IndexSpan column_indices,
                                             std::span<const T> values) {
  return together(rows.context(), [&] {
    const Index count = std::ssize(values);
    if (row_offsets.size() != rows.size() + 1 || column_indices.size() != count || row_offsets[0] != 0 ||
        row_offsets[rows.size()] != count)
      fail(
          "from_arrays: {} rows need {} offsets that run from 0 to the {} values, and as many column "
          "indices; there are {} offsets and {} indices",
          rows.size(), rows.size() + 1, count, row_offsets.size(), column_indices.size());
    for (Index row = 0; row < rows.size(); ++row) {
      if (row_offsets[row + 1] < row_offsets[row] || row_offsets[row + 1] > count)
        fail("from_arrays: the offsets of row {} are {} and {}, with {} entries in all", rows.first() + row,
             row_offsets[row], row_offsets[row + 1], count);
      for (Index k = row_offsets[row]; k < row_offsets[row + 1]; ++k)
        check_global_entry("from_arrays", k, rows.first() + row, column_indices[k], rows, columns);
    }
    if (rank_count(rows.context()) == 1) {
      common_device("GlobalMatrix", rows.context(), columns.context());
      const auto whole = SparseMatrixCSR<T>::from_arrays(rows.context().local(), rows.size(), columns.size(),
                                                         row_offsets, column_indices, values);
      return GlobalMatrix(SplitCsr::assemble(rows.context(), Containers::storage(whole),
                                             {Partitions::ranges(rows)}, {Partitions::ranges(columns)}),
                          rows, columns);
    }
    const auto each = [&, first = rows.first(), size = rows.size()](const auto& take) {
      for (Index row = 0; row < size; ++row) {
        for (Index k = row_offsets[row]; k < row_offsets[row + 1]; ++k)
          take(first + row, column_indices[k], values[k]);
      }
    };
    return GlobalMatrix(split_from<T>(rows, columns, count, each), rows, columns);
  });
}

template <ArithmeticEntry T>
GlobalMatrix<T> GlobalMatrix<T>::scatter(const Partition& rows, const Partition& columns,
                                         const SparseMatrixCSR<T>& whole) {
  const Context& context = rows.context();
  return together(context, [&] {
    const std::vector<Index> row_places = Partitions::places(rows);
    const std::vector<Index> global_columns = inverse_of(Partitions::places(columns));
    Parcels<Triplet<T>> outgoing(rank_count(context));
    if (own_rank(context) == 0) {
      if (whole.rows() != rows.global_size() || whole.columns() != columns.global_size())
        fail("scatter: the matrix is {} x {}, and the partitions are for {} x {}", whole.rows(),
             whole.columns(), rows.global_size(), columns.global_size());
      const CsrStorage on_host = Containers::storage(whole).on_host();
      const CsrView a = on_host.view();
      for (Index row = 0; row < a.rows; ++row) {
        std::vector<Triplet<T>>& parcel = outgoing[Partitions::ranges(rows).owner(row)];
        for (Index k = a.offsets[row_places[row]]; k < a.offsets[row_places[row] + 1]; ++k)
          parcel.push_back({row, global_columns[a.indices[k]], static_cast<const T*>(a.values)[k]});
      }
    }
    return from_triplets(rows, columns, joined(exchange(context, std::move(outgoing))));
  });
}

template <ArithmeticEntry T>
GlobalMatrix<T> GlobalMatrix<T>::distribute(const Context& context, const SparseMatrixCSR<T>& whole,
                                            int block_size) {
  return together(context, [&] {
    const bool is_first = own_rank(context) == 0;
    if (is_first && (whole.rows() != whole.columns() || block_size < 1 || whole.rows() % block_size != 0))
      fail("distribute: a {} x {} matrix is not a square one of whole blocks of {}", whole.rows(),
           whole.columns(), block_size);
    if (rank_count(context) == 1) {
      const CsrStorage& a = Containers::storage(whole);
      const Partition all(context, a.rows);
      return GlobalMatrix(SplitCsr::of(a.context == context ? a : a.clone(context)), all, all, block_size);
    }
    Parcels<Index> rows_for(rank_count(context));
    if (is_first) {
      const std::vector<int> part_of =
          partition_graph(Containers::storage(whole).on_host(), block_size, rank_count(context));
      for (Index row = 0; row < whole.rows(); ++row) rows_for[part_of[row / block_size]].push_back(row);
    }
    const Partition rows = Partition::with_ids(context, joined(exchange(context, std::move(rows_for))));
    return GlobalMatrix(scatter(rows, rows, whole).split(), rows, rows, block_size);
  });
}

template <ArithmeticEntry T>
GlobalMatrix<T> GlobalMatrix<T>::from_operator(const LinearOperator<T>& a) {
  return together(a.context(), [&] {
    return GlobalMatrix(scaled_copy(required_entries("from_operator", body_of(a)), {1, 0}),
                        {a.context(), a.rows()}, {a.context(), a.columns()});
  });
}

template <ArithmeticEntry T>
void GlobalMatrix<T>::set_values(std::span<const Triplet<T>> entries) {
  set_values(from_triplets(rows_, columns_, entries));
}

template <ArithmeticEntry T>
void GlobalMatrix<T>::set_values(IndexSpan row_offsets, IndexSpan column_indices, std::span<const T> values) {
  set_values(from_arrays(rows_, columns_, row_offsets, column_indices, values));
}

template <ArithmeticEntry T>
void GlobalMatrix<T>::set_values(const LinearOperator<T>& a) {
  together(this->context(), [&] {
    common_device("set_values", this->context(), a.context());
    if (a.rows() != this->rows() || a.columns() != this->columns())
      fail("set_values: this rank has {} x {} of the matrix, and {} x {} of the new values", this->rows(),
           this->columns(), a.rows(), a.columns());
    if (const Index row = assign_values(split(), required_entries("set_values", body_of(a))); row >= 0)
      fail("set_values: row {} has an entry outside the matrix's pattern", row);
  });
}

template <ArithmeticEntry T>
GlobalMatrix<T> GlobalMatrix<T>::transposed() const {
  return together(this->context(), [&] { return GlobalMatrix(transpose(split(), false), columns_, rows_); });
}

template <ArithmeticEntry T>
GlobalMatrix<T> GlobalMatrix<T>::conjugate_transposed() const {
  return together(this->context(), [&] { return GlobalMatrix(transpose(split(), true), columns_, rows_); });
}

template <ArithmeticEntry T>
std::vector<Triplet<T>> GlobalMatrix<T>::to_triplets() const {
  std::vector<Triplet<T>> triplets;
  for (const auto& [row, column, value] : split().entries())
    triplets.push_back({row, column, T(from_cell<Number<T>>(value))});
  return triplets;
}

template <ArithmeticEntry T>
SparseMatrixCSR<T> GlobalMatrix<T>::gather() const {
  return together(this->context(), [&] {
    const std::vector<Index> rows = Partitions::places(rows_);
    const std::vector<Index> columns = Partitions::places(columns_);
    check_sparse_shape("gather", rows_.global_size(), columns_.global_size());
    GlobalEntries entries = gather_on_first(this->context(), split().entries());
    for (GlobalEntry& entry : entries) entry = {rows[entry.row], columns[entry.column], entry.value};
    return Containers::csr<T>(from_entries(Context(Backend::generic), format_of<T>, std::ssize(rows),
                                           std::ssize(columns), entries));
  });
}

template <ArithmeticEntry T>
DenseVector<T> GlobalMatrix<T>::diagonal() const {
  if (Partitions::ranges(rows_) != Partitions::ranges(columns_))
    fail("diagonal: the rows and the columns are not partitioned alike");
  return LinearOperator<T>::diagonal();
}

template class GlobalMatrix<float>;
template class GlobalMatrix<double>;
template class GlobalMatrix<std::complex<float>>;
template class GlobalMatrix<std::complex<double>>;

}  // namespace lafem
