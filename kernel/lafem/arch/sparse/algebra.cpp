#include <lafem/arch/copy.hpp>
#include <lafem/arch/engine/report.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/block_tasks.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/arch/sparse/grouping_tasks.hpp>
#include <lafem/arch/sparse/merge.hpp>
#include <lafem/arch/sparse/value_tasks.hpp>

namespace lafem::detail::arch {
namespace {

template <class Find>
Index first_found(const Context& context, const Find& find) {
  const auto first = collect<FirstIndex>(context, find);
  return first.or_minus_one();
}

/// A B on a pattern that is known to hold it, so that nothing is checked and nothing waits.
CsrStorage product_on(const CsrStorage& pattern, const CsrStorage& a, const CsrStorage& b) {
  CsrStorage c = zeros_like(pattern, a.format);
  with_arithmetic_type(
      a.format, [&]<class V>(V) { add_terms(a.context, c.view(), ProductTerms<V>{a.view(), b.view()}); });
  return c;
}

}  // namespace

Index longest_row(const Context& context, const CsrView& a) {
  const auto longest = Array<int>::filled(context, 1);
  for_each(context, a.rows, NoteLength{a, longest});
  return longest.get(0);
}

CsrStorage zeros_like(const CsrStorage& pattern, Format format, Index per_entry) {
  CsrStorage zeros = pattern.with_values(format, per_entry);
  device_of(zeros.context)->set_bytes(zeros.values.data(), 0, zeros.nonzeros * per_entry * bytes_of(format));
  return zeros;
}

CsrStorage selection_matrix(const Context& context, Format format, const RowOffsets& map, Index rows,
                            Index columns) {
  const Array<Column> indices(context, rows);
  for_each(context, rows, CopyIndex{{indices.data(), false}, map});
  CsrStorage ones = even_rows(context, rows, columns, 1, indices.buffer()).with_values(format);
  fill(context, ones.value_view(), Factor::of(1));
  return ones;
}

CsrStorage identity_matrix(const Context& context, Format format, Index size) {
  const Array<Column> numbers = numbers_up_to(context, size);
  return selection_matrix(context, format, {numbers.data(), false}, size, size);
}

CsrStorage diagonal_matrix(const Context& context, const VectorView& entries) {
  CsrStorage matrix = identity_matrix(context, entries.format, entries.size);
  copy(context, matrix.value_view(), entries);
  return matrix;
}

CsrStorage transpose(const CsrStorage& a, bool conjugated) {
  return Expansion{a}.transposed().gather(a.values, a.format, conjugated);
}

CsrStorage select_rows(const CsrStorage& a, const RowOffsets& map, Index count) {
  return write_rows(a.context, count, a.columns, ExpandRow{{}, {a.view()}, map}, a.nonzeros)
      .gather(a.values, a.format);
}

CsrStorage submatrix(const CsrStorage& a, Range rows, Range columns) {
  if (rows.count == a.rows && columns.count == a.columns) return a;
  const Array<Index> lengths(a.context, rows.count + 1);
  const ListColumnRange range{lengths, a.view(), rows.first, columns.first, columns.first + columns.count};
  for_each(a.context, rows.count, range);
  CsrStorage block = CsrStorage::with_lengths(a.context, columns.count, lengths).with_values(a.format);
  with_arithmetic_type(a.format, [&]<class V>(V) {
    for_each(a.context, block.nonzeros > 0 ? rows.count : 0,
             CopyColumnRange<V>{range, block.view(), block.columns_to_fill()});
  });
  return block;
}

CsrStorage matrix_sum(const CsrStorage& a, const CsrStorage& b) {
  if (a.nonzeros == 0) return b;
  CsrStorage c = zeros_like(united_pattern(a, b), a.format);
  for (const CsrStorage* term : {&a, &b}) add_entries({c.view()}, *term, {1, 0});
  return c;
}

CsrStorage united_pattern(const CsrStorage& a, const CsrStorage& b) {
  return write_rows(a.context, a.rows, a.columns, UniteRows{{}, a.view(), b.view()}).pattern;
}

CsrStorage block_pattern(const CsrStorage& a, int height, int width) {
  const Array<Index> cursors(a.context, a.rows);
  return write_rows(a.context, a.rows / height, a.columns / width,
                    ListBlocks{{}, a.view(), height, width, cursors})
      .pattern;
}

Index add_entries(const BlockCsrView& c, const CsrStorage& a, Cell factor, bool transposed, bool conjugated) {
  return first_found(a.context, [&](FirstIndex* outside) {
    with_arithmetic_type(a.format, [&]<class V>(V) {
      for_each(a.context, a.rows, AddRow<V>{c, a.view(), cast<V>(factor), transposed, conjugated, outside});
    });
  });
}

Index add_product(const CsrStorage& c, const CsrStorage& a, const CsrStorage& b) {
  return first_found(a.context, [&](FirstIndex* outside) {
    with_arithmetic_type(a.format, [&]<class V>(V) {
      add_terms(a.context, c.view(), ProductTerms<V>{a.view(), b.view()}, outside);
    });
  });
}

CsrStorage product(const CsrStorage& a, const CsrStorage& b) {
  return product_on(product_pattern(a.context, a.view(), b.view()), a, b);
}

CsrStorage Galerkin::operator()(const CsrStorage& r, const CsrStorage& a, const CsrStorage& p) {
  if (Device& device = *device_of(a.context); device.is_host()) {
    const Activity activity(device, "galerkin");
    if (!coarse_) {
      CsrStorage coarse = generic::galerkin(r, a, p);
      coarse_ = coarse.with_values(a.format, 0);
      return coarse;
    }
    CsrStorage coarse = coarse_->with_values(a.format);
    generic::galerkin_values(coarse.view(), r.view(), a.view(), p.view());
    return coarse;
  }
  if (!image_) image_ = product_pattern(a.context, a.view(), p.view());
  if (!coarse_) coarse_ = product_pattern(a.context, r.view(), image_->view());
  return product_on(*coarse_, r, product_on(*image_, a, p));
}

void diagonal(const Queue& queue, const VectorView& to, const CsrView& a) {
  with_arithmetic_type(
      a.format, [&]<class V>(V) { for_each(queue, to.size, TakeDiagonal<V>{static_cast<V*>(to.data), a}); });
}

void scale_entries(const Queue& queue, const BlockCsrView& a, const void* left, const void* right) {
  with_arithmetic_type(a.blocks.format, [&]<class V>(V) {
    for_each(queue, a.rows(), ScaleRow<V>{a, static_cast<const V*>(left), static_cast<const V*>(right)});
  });
}

CsrStorage join(const Context& context, Format format, Index rows, Index columns,
                std::span<const Part> parts) {
  check_sparse_shape("to_csr", rows, columns);
  const auto next = Array<Index>::filled(context, rows + 1);
  for (const Part& part : parts)
    for_each(context, part.matrix.rows, AddLength{next + part.first_row, part.matrix.view()});
  CsrStorage all = CsrStorage::with_lengths(context, columns, next).with_values(format);
  with_arithmetic_type(format, [&]<class V>(V) {
    for (const Part& part : parts) {
      for_each(context, part.matrix.rows,
               AppendRow<V>{all.view(), all.columns_to_fill(), next + part.first_row, part.matrix.view(),
                            static_cast<Column>(part.first_column), cast<V>(part.factor)});
    }
  });
  return all;
}

}  // namespace lafem::detail::arch
