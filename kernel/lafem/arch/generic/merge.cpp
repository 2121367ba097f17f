#include <lafem/arch/generic/gathered_rows.hpp>
#include <lafem/arch/sparse/merge.hpp>

namespace lafem::detail::generic {

CsrStorage product_pattern(const Context& context, const CsrView& a, const CsrView& b) {
  const Array<Index> lengths(context, a.rows + 1);
  ChunkStore<Column> found(context, a.rows);
  on_row_chunks(a.rows, [&] {
    return [&lengths, &found, a, b, set = ColumnSet(b.columns), columns = std::vector<Column>()](
               Index first, Index end) mutable {
      for (Index row = first; row < end; ++row) {
        for (Index k = a.offsets[row], stop = a.offsets[row + 1]; k < stop; ++k)
          set.add(row, b.indices + b.offsets[a.indices[k]], b.indices + b.offsets[a.indices[k] + 1]);
        lengths[row] = set.move_to(columns);
      }
      found.take(first, columns);
    };
  });
  CsrStorage c = CsrStorage::with_lengths(context, b.columns, lengths);
  found.join(c.columns_to_fill(), lengths);
  return c;
}

template <class V, template <class> class Terms>
void add_terms(const CsrView& c, const Terms<V>& terms, FirstIndex* outside) {
  on_row_chunks(terms.rows(), [&] {
    return [c, terms, outside, slots = lazy_zeros<int>(c.columns)](Index first, Index last) {
      for (Index task = first; task < last; ++task) {
        const Index row = terms.row(task);
        const Column* const columns = c.indices + c.offsets[row];
        const auto length = static_cast<int>(c.length(row));
        V* const values = c.values != nullptr ? &c.value<V>(c.offsets[row] * terms.width()) : nullptr;
        for (int i = 0; i < length; ++i) slots[columns[i]] = i + 1;

        for (Index k = terms.sources()[row], end = terms.sources()[row + 1]; k < end; ++k) {
          const auto source = terms.source(k);
          for (int m = 0; m < source.count; ++m) {
            const Index slot = slots[terms.column(source, m)] - 1;
            if (slot < 0) {
              if (outside != nullptr) outside->note(terms.place(row, k, m));
            } else if (values != nullptr) {
              for (int part = 0; part < terms.width(); ++part)
                values[slot * terms.width() + part] += terms.value(source, m, part);
            }
          }
        }
        for (int i = 0; i < length; ++i) slots[columns[i]] = 0;
      }
    };
  });
}

template void add_terms(const CsrView&, const ProductTerms<float>&, FirstIndex*);
template void add_terms(const CsrView&, const ProductTerms<double>&, FirstIndex*);
template void add_terms(const CsrView&, const ProductTerms<Complex<float>>&, FirstIndex*);
template void add_terms(const CsrView&, const ProductTerms<Complex<double>>&, FirstIndex*);
template void add_terms(const CsrView&, const ElementTerms<float>&, FirstIndex*);
template void add_terms(const CsrView&, const ElementTerms<double>&, FirstIndex*);
template void add_terms(const CsrView&, const ElementTerms<Complex<float>>&, FirstIndex*);
template void add_terms(const CsrView&, const ElementTerms<Complex<double>>&, FirstIndex*);

}  // namespace lafem::detail::generic
