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
    return columns_.move_to(columns, sums_.get(), values);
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
CsrStorage prolongation_in(const Context& context, const arch::SmoothedBasis<W>& basis,
                           const std::function<void()>& release_basis) {
  GatheredRows<T> rows(context, basis.a.rows, [&] {
    return
        [basis, sums = RowSums<W>(basis.aggregates.count)](Index row, auto& columns, auto& values) mutable {
          return sums.append(basis, row, columns, values);
        };
  });
  release_basis();
  return rows.joined(basis.aggregates.count);
}

}  // namespace

template <class W>
CsrStorage smoothed_prolongation(const Context& context, const arch::SmoothedBasis<W>& basis, Format values,
                                 const std::function<void()>& release_basis) {
  using Single = Select<is_complex<W>, Complex<float>, float>;
  return (values == tag_of<W>() ? prolongation_in<W, W> : prolongation_in<Single, W>)(context, basis,
                                                                                      release_basis);
}

template CsrStorage smoothed_prolongation(const Context&, const arch::SmoothedBasis<double>&, Format,
                                          const std::function<void()>&);
template CsrStorage smoothed_prolongation(const Context&, const arch::SmoothedBasis<Complex<double>>&, Format,
                                          const std::function<void()>&);

}  // namespace lafem::detail::generic
