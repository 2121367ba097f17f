#include <lafem/arch/sparse/value_tasks.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/operator.hpp>
#include <lafem/container/sparse/sparse_matrix_banded.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

namespace detail {
namespace {

class BandedOperator final : public StoredOperator {
 public:
  template <class T>
  BandedOperator(Index row_count, Index column_count, const std::vector<Index>& bands,
                 const DenseVector<T>& entries)
      : StoredOperator(entries.context(), row_count, column_count, Containers::buffer(entries),
                       view_of(entries)),
        offsets(bands),
        resident_(context, bands) {}

  BandedView view() const {
    return {rows, columns, resident_.size(), rows, resident_, values.data(), format};
  }
  void multiply(const Queue& queue, const Product& product) const override {
    arch::multiply(queue, view(), product);
  }

  const std::vector<Index> offsets;

 private:
  Expansion expand() const override {
    return arch::write_rows(context, rows, columns, arch::ExpandBands{{}, view()}, value_view.size);
  }

  Array<Index> resident_;
};

template <class T>
std::shared_ptr<Operator> zero_bands(const Context& context, Index rows, Index columns,
                                     const std::vector<Index>& offsets) {
  check_sparse_shape("banded", rows, columns);
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    if (offsets[k] <= -rows || offsets[k] >= columns)
      fail("banded: band {} has the offset {}, outside the {} x {} matrix", k, offsets[k], rows, columns);
    if (k > 0 && offsets[k] <= offsets[k - 1])
      fail("banded: the offsets must rise, but band {} has {} after {}", k, offsets[k], offsets[k - 1]);
  }
  return std::make_shared<BandedOperator>(
      rows, columns, offsets,
      DenseVector<T>(context, entry_count("a banded matrix", rows, std::ssize(offsets))));
}

std::vector<Index> bands_of(const CsrStorage& a) {
  const auto marks = Array<int>::filled(a.context, a.rows + a.columns);
  for_each(a.context, a.rows, arch::MarkBands{a.view(), marks});
  std::vector<Index> offsets;
  for (Index offset = -a.rows; const int mark : marks.to_vector()) {
    if (mark != 0) offsets.push_back(offset);
    ++offset;
  }
  return offsets;
}

const BandedOperator& banded_of(const std::shared_ptr<Operator>& body) {
  return static_cast<BandedOperator&>(*body);
}

}  // namespace
}  // namespace detail

using detail::ArithmeticEntry;

template <ArithmeticEntry T>
SparseMatrixBanded<T>::SparseMatrixBanded(const Context& context, Index rows, Index columns,
                                          const std::vector<Index>& offsets)
    : detail::SparseMatrix<T>(detail::zero_bands<T>(context, rows, columns, offsets)) {}

template <ArithmeticEntry T>
SparseMatrixBanded<T>::SparseMatrixBanded(const SparseMatrixCSR<T>& a)
    : SparseMatrixBanded(a.context(), a.rows(), a.columns(),
                         detail::bands_of(detail::Containers::storage(a))) {
  using V = detail::Storage<T>;
  const auto& bands = detail::banded_of(this->body());
  detail::for_each(a.context(), a.rows(),
                   detail::arch::FillBands<V>{bands.view(), bands.values.template as<V>(),
                                              detail::Containers::storage(a).view()});
}

template <ArithmeticEntry T>
SparseMatrixBanded<T> SparseMatrixBanded<T>::clone(const Context& target) const {
  SparseMatrixBanded copy(target, this->rows(), this->columns(), offsets());
  copy.values().copy(values());
  return copy;
}

template <ArithmeticEntry T>
const std::vector<Index>& SparseMatrixBanded<T>::offsets() const {
  return detail::banded_of(this->body()).offsets;
}

template <ArithmeticEntry T>
DenseVector<T> SparseMatrixBanded<T>::band_view(Index k) const {
  if (k < 0 || k >= std::ssize(offsets()))
    detail::fail("band: {} is outside a matrix of {} bands", k, offsets().size());
  return this->value_view().range(k * this->rows(), this->rows());
}

template class SparseMatrixBanded<float>;
template class SparseMatrixBanded<double>;
template class SparseMatrixBanded<std::complex<float>>;
template class SparseMatrixBanded<std::complex<double>>;

}  // namespace lafem
