// What each kind of container stores. Once released, a kind's numbers and arrays never change.
#pragma once

#include <lafem/container/block_vectors.hpp>
#include <lafem/container/matrix_batch.hpp>
#include <lafem/container/sparse/sparse_matrix_banded.hpp>
#include <lafem/container/sparse/sparse_matrix_bcsr.hpp>
#include <lafem/container/sparse/sparse_matrix_cscr.hpp>
#include <lafem/container/sparse/sparse_matrix_sell.hpp>
#include <lafem/container/sparse/sparse_vector.hpp>
#include <lafem/io/checkpoint/parts.hpp>
#include <lafem/util/error.hpp>

#include <type_traits>

namespace lafem::detail::checkpoint {

template <class Container>
using As = std::type_identity<Container>;

template <class T>
Parts parts_of(const DenseVector<T>& x) {
  return Parts{"vector", format_of<T>, {x.size(), 1}}.add(x);
}

template <class T>
Parts parts_of(const DenseVectorBlocked<T>& x) {
  return Parts{"blocked_vector", format_of<T>, {x.size(), 1, x.block_size()}}.add(x);
}

template <class T>
Parts parts_of(const BlockVector<T>& x) {
  Parts parts{"block_vector", format_of<T>, {x.size(), 1}};
  parts.numbers.insert(parts.numbers.end(), x.sizes().begin(), x.sizes().end());
  return parts.add(x);
}

template <class T>
Parts parts_of(const SparseVector<T>& x) {
  return Parts{"sparse_vector", format_of<T>, {x.size(), 1}}
      .add(Context(Backend::generic), x.indices())
      .add(x.values());
}

template <class T>
Parts parts_of(const MultiVector<T>& x) {
  Parts parts{"multi_vector", format_of<T>, {x.size(), x.count()}};
  for (Index j = 0; j < x.count(); ++j) parts.add(x.vector(j));
  return parts;
}

template <class T>
Parts parts_of(const DenseMatrix<T>& a) {
  const auto packed =
      a.leading_dimension() > a.rows() ? std::make_shared<const DenseMatrix<T>>(a.clone()) : nullptr;
  return Parts{"matrix", format_of<T>, {a.rows(), a.columns()}, {}, packed}.add(
      {a.context(), view_of(packed ? *packed : a).entries()});
}

template <class T>
Parts parts_of(const MatrixBatch<T>& a) {
  return Parts{"batch", format_of<T>, {a.rows(), a.columns(), a.count()}}.add(a.entries());
}

template <class Matrix>
Parts compressed_rows(const char* kind, const Matrix& a, Index stored) {
  return Parts{kind, format_of<typename Matrix::value_type>, {a.rows(), a.columns()}}
      .add(a.context(), a.row_offsets())
      .add(a.context(), {a.column_indices(), stored})
      .add(a.values());
}

template <class T>
Parts parts_of(const SparseMatrixCSR<T>& a) {
  return compressed_rows("csr", a, a.nonzeros());
}

template <class T>
Parts parts_of(const SparseMatrixBCSR<T>& a) {
  Parts parts = compressed_rows("bcsr", a, a.block_count());
  parts.numbers.push_back(a.block_size());
  return parts;
}

/// Formats that are made from CSR are stored as that, so that their layout is free to change.
template <class T>
Parts through_csr(const char* kind, const LinearOperator<T>& a) {
  const auto csr = std::make_shared<const SparseMatrixCSR<T>>(a.to_csr());
  Parts parts = compressed_rows(kind, *csr, csr->nonzeros());
  parts.kept = csr;
  return parts;
}

template <class T>
Parts parts_of(const SparseMatrixCSCR<T>& a) {
  return through_csr("cscr", a);
}

template <class T>
Parts parts_of(const SparseMatrixSELL<T>& a) {
  Parts parts = through_csr("sell", a);
  parts.numbers.push_back(static_cast<Index>(a.value_format()));
  return parts;
}

template <class T>
Parts parts_of(const SparseMatrixBanded<T>& a) {
  Parts parts{"banded", format_of<T>, {a.rows(), a.columns()}};
  parts.numbers.insert(parts.numbers.end(), a.offsets().begin(), a.offsets().end());
  return parts.add(a.values());
}

inline double restore(const Source& s, As<double> /*tag*/) {
  s.expect({"number"});
  return s.values<double>(1, true).get(0);
}

inline IndexMap restore(const Source& s, As<IndexMap> /*tag*/) {
  s.expect({"index_map"});
  return {s.context, s.indices(), s.number(2)};
}

template <class T>
SparseVector<T> restore(const Source& s, As<SparseVector<T>> /*tag*/) {
  s.expect({"sparse_vector"});
  const IndexSpan indices = s.indices();
  return {s.context, s.rows(), indices, s.values<T>(indices.size(), true).span()};
}

template <class T>
DenseVector<T> restore(const Source& s, As<DenseVector<T>> /*tag*/) {
  if constexpr (ArithmeticEntry<T>) {
    if (s.is("sparse_vector")) return restore(s, As<SparseVector<T>>{}).to_dense();
  }
  s.expect({"vector", "blocked_vector", "block_vector"});
  return s.values<T>(s.rows());
}

template <class T>
DenseVectorBlocked<T> restore(const Source& s, As<DenseVectorBlocked<T>> /*tag*/) {
  s.expect({"blocked_vector"});
  return {s.values<T>(s.rows()), s.small_number(2)};
}

template <class T>
BlockVector<T> restore(const Source& s, As<BlockVector<T>> /*tag*/) {
  s.expect({"block_vector"});
  return {s.values<T>(s.rows()), s.numbers_from(2)};
}

template <class T>
MultiVector<T> restore(const Source& s, As<MultiVector<T>> /*tag*/) {
  s.expect({"multi_vector"});
  std::vector<DenseVector<T>> vectors;  // first, so that the file's size bounds what is allocated
  while (std::ssize(vectors) < s.columns()) vectors.push_back(s.values<T>(s.rows(), true));
  MultiVector<T> x(s.context, s.rows(), s.columns());
  for (Index j = 0; j < x.count(); ++j) x.vector(j).copy(vectors[j]);
  return x;
}

template <class T>
DenseMatrix<T> restore(const Source& s, As<DenseMatrix<T>> /*tag*/) {
  if (s.is("multi_vector")) return restore(s, As<MultiVector<T>>{}).matrix().clone();
  s.expect({"matrix"});
  return {s.context, s.rows(), s.columns(),
          s.values<T>(entry_count("a matrix", s.rows(), s.columns()), true).span()};
}

template <class T>
MatrixBatch<T> restore(const Source& s, As<MatrixBatch<T>> /*tag*/) {
  s.expect({"batch"});
  return {s.values<T>(entry_count("a matrix", s.rows(), s.columns(), s.number(2))), s.number(2), s.rows(),
          s.columns()};
}

template <class T>
SparseMatrixBCSR<T> restore(const Source& s, As<SparseMatrixBCSR<T>> /*tag*/) {
  s.expect({"bcsr"});
  const int side = s.small_number(2);
  if (side < 1 || s.rows() % side != 0 || s.columns() % side != 0) s.refuse("its blocks do not divide it");
  const IndexSpan offsets = s.indices();
  const IndexSpan columns = s.indices();
  return SparseMatrixBCSR<T>::from_arrays(s.context, s.rows() / side, s.columns() / side, side, offsets,
                                          columns, s.values<T>(columns.size() * side * side, true).span());
}

template <class T>
SparseMatrixBanded<T> restore(const Source& s, As<SparseMatrixBanded<T>> /*tag*/) {
  s.expect({"banded"});
  const std::vector<Index> offsets = s.numbers_from(2);
  const DenseVector<T> values = s.values<T>(entry_count("a matrix", s.rows(), std::ssize(offsets)), true);
  SparseMatrixBanded<T> a(s.context, s.rows(), s.columns(), offsets);
  a.values().copy(values);
  return a;
}

template <class T>
SparseMatrixCSR<T> restore(const Source& s, As<SparseMatrixCSR<T>> /*tag*/) {
  if (s.is("bcsr")) return restore(s, As<SparseMatrixBCSR<T>>{}).to_csr();
  if (s.is("banded")) return restore(s, As<SparseMatrixBanded<T>>{}).to_csr();
  s.expect({"csr", "cscr", "sell"});
  const IndexSpan offsets = s.indices();
  const IndexSpan columns = s.indices();
  return SparseMatrixCSR<T>::from_arrays(s.context, s.rows(), s.columns(), offsets, columns,
                                         s.values<T>(columns.size(), true).span());
}

template <class T>
SparseMatrixCSCR<T> restore(const Source& s, As<SparseMatrixCSCR<T>> /*tag*/) {
  s.expect({"cscr"});
  return SparseMatrixCSCR<T>(restore(s, As<SparseMatrixCSR<T>>{}));
}

template <class T>
SparseMatrixSELL<T> restore(const Source& s, As<SparseMatrixSELL<T>> /*tag*/) {
  s.expect({"sell"});
  if (s.small_number(2) > static_cast<int>(last_format)) s.refuse("its values have an unknown format");
  const auto values = static_cast<Format>(s.number(2));
  return SparseMatrixSELL<T>(restore(s, As<SparseMatrixCSR<T>>{}),
                             is_complex_format(values) == ComplexEntry<T> ? values : format_of<T>);
}

}  // namespace lafem::detail::checkpoint
