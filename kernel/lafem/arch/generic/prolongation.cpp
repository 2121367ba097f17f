#include <lafem/arch/amg/prolongation.hpp>
#include <lafem/arch/generic/gathered_rows.hpp>

namespace lafem::detail::generic {
namespace {

/// Sums one row after the other in a dense array.
template <class W>
class RowSums {
 public:
  explicit RowSums(Index columns) : sums_(lazy_zeros<W>(columns)), columns_(columns) {}

  template <class T>
  [[gnu::flatten]] Index append(const arch::SmoothedBasis<W>& basis, Index row, std::vector<Column>& columns,
                                std::vector<T>& values) {
    row_ = row;
    basis.sum_row(row, *this);
    const Index length = columns_.move_to(columns);
    for (const Column column : std::span(columns).last(length))
      values.push_back(cast<T>(std::exchange(sums_[column], W{})));
    return length;
  }

  void add(Column column, W term) {
    columns_.add(row_, &column, &column + 1);
    sums_[column] += term;
  }

  void scale(W factor) {
    for (const Column column : columns_.found()) sums_[column] = factor * sums_[column];
  }

 private:
  decltype(lazy_zeros<W>(0)) sums_;
  ColumnSet columns_;
  Index row_ = 0;
};

template <class T, class W>
CsrStorage prolongation_in(const Context& context, const arch::SmoothedBasis<W>& basis) {
  return gather_rows<T>(context, basis.a.rows, basis.aggregates.count, [&] {
    return
        [basis, sums = RowSums<W>(basis.aggregates.count)](Index row, auto& columns, auto& values) mutable {
          return sums.append(basis, row, columns, values);
        };
  });
}

}  // namespace

template <class W>
CsrStorage smoothed_prolongation(const Context& context, const arch::SmoothedBasis<W>& basis, Format values) {
  using Single = Select<is_complex<W>, Complex<float>, float>;
  return values == tag_of<W>() ? prolongation_in<W>(context, basis) : prolongation_in<Single>(context, basis);
}

template CsrStorage smoothed_prolongation(const Context&, const arch::SmoothedBasis<double>&, Format);
template CsrStorage smoothed_prolongation(const Context&, const arch::SmoothedBasis<Complex<double>>&,
                                          Format);

}  // namespace lafem::detail::generic
