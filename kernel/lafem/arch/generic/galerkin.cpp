// R A P a row at a time: the row of R A is summed in a dense array and multiplied by P at once, so no product
// of two is ever stored, and most terms come from A's long rows.
#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/generic/gathered_rows.hpp>
#include <lafem/arch/generic/targets.hpp>
#include <lafem/arch/sparse/merge.hpp>

namespace lafem::detail::generic {
namespace {

/// Asks the cache for the first entries of a row. Unless it is inlined, g++ drops it for having no effect.
template <class V>
[[gnu::always_inline]] inline void fetch(const CsrView& a, Index row, int entries) {
  if (a.nonzeros == 0) return;
  const Index first = a.offsets[row];
  for (int k = 0; k < entries; k += line_bytes / sizeof(Column)) __builtin_prefetch(a.indices + first + k);
  for (int k = 0; k < entries; k += line_bytes / sizeof(V)) __builtin_prefetch(&a.value<V>(first) + k);
}

/// R and P have entries of type T.
template <class V, class T>
class GalerkinRows {
 public:
  GalerkinRows(const CsrView& r, const CsrView& a, const CsrView& p)
      : r_(r),
        a_(a),
        p_(p),
        fine_(lazy_zeros<V>(a.columns)),
        coarse_(lazy_zeros<V>(p.columns)),
        columns_(p.columns) {}

  /// Appends a row, and returns its length.
  Index append(Index row, std::vector<Column>& columns, std::vector<V>& values) {
    sum_coarse(row, [&](const Column* column) { columns_.add(row, column, column + 1); });
    return columns_.move_to(columns, coarse_.get(), values);
  }

  /// The values of a row whose columns are known.
  void fill(Index row, const CsrView& c) {
    sum_coarse(row, [](const Column* /*column*/) {});
    for (Index k = c.offsets[row], end = c.offsets[row + 1]; k < end; ++k)
      c.value<V>(k) = std::exchange(coarse_[c.indices[k]], V{});
  }

 private:
  template <class Note>
  void sum_coarse(Index row, const Note& note) {
    const Index count = sum_fine(row);
    for (Index i = 0; i < count; ++i) {
      if (i + 24 < count) fetch<T>(p_, met_[i + 24], 1);
      const V factor = std::exchange(fine_[met_[i]], V{});
      const Index begin = p_.offsets[met_[i]];
      const Index end = p_.offsets[met_[i] + 1];
      for (Index m = begin; m < end; ++m) {
        note(p_.indices + m);
        coarse_[p_.indices[m]] += factor * cast<V>(p_.value<T>(m));
      }
    }
  }

  /// Lists a column whenever it finds its sum zero; a second listing then adds nothing. Returns their count.
  Index sum_fine(Index row) {
    Index count = 0;
    V* const fine = fine_.get();
    for (Index k = r_.offsets[row], stop = r_.offsets[row + 1]; k < stop; ++k) {
      if (k + 4 < stop) fetch<V>(a_, r_.indices[k + 4], 32);
      const V factor = cast<V>(r_.value<T>(k));
      const Index begin = a_.offsets[r_.indices[k]];
      const Index length = a_.offsets[r_.indices[k] + 1] - begin;
      if (count + length > std::ssize(met_)) met_.resize(2 * (count + length));
      Column* const met = met_.data();
      for (Index m = begin; m < begin + length; ++m) {
        const Column column = a_.indices[m];
        met[count] = column;
        count += bit_cast<Index>(real(fine[column])) == 0 ? 1 : 0;
        fine[column] += factor * a_.value<V>(m);
      }
    }
    return count;
  }

  CsrView r_;
  CsrView a_;
  CsrView p_;
  decltype(lazy_zeros<V>(0)) fine_;
  decltype(lazy_zeros<V>(0)) coarse_;
  std::vector<Column> met_;
  ColumnSet columns_;
};

template <class V, class T>
CsrStorage galerkin_in(const CsrStorage& r, const CsrStorage& a, const CsrStorage& p) {
  const auto make_appender = [&] {
    return [rows = GalerkinRows<V, T>(r.view(), a.view(), p.view())](
               Index row, auto& columns, auto& values) mutable { return rows.append(row, columns, values); };
  };
  return GatheredRows<V>(a.context, r.rows, make_appender).joined(p.columns);
}

}  // namespace

CsrStorage galerkin(const CsrStorage& r, const CsrStorage& a, const CsrStorage& p) {
  return with_arithmetic_type(p.format, [&]<class T>(T) { return galerkin_in<Wide<T>, T>(r, a, p); });
}

void galerkin_values(const CsrView& c, const CsrView& r, const CsrView& a, const CsrView& p) {
  with_arithmetic_type(p.format, [&]<class T>(T) {
    on_row_chunks(r.rows, [&] {
      return [&, rows = GalerkinRows<Wide<T>, T>(r, a, p)](Index first, Index end) mutable {
        for (Index row = first; row < end; ++row) rows.fill(row, c);
      };
    });
  });
}

}  // namespace lafem::detail::generic
