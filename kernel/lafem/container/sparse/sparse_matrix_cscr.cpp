#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/sparse_matrix_cscr.hpp>
#include <lafem/container/sparse/unfused_operator.hpp>

namespace lafem {

namespace detail {
namespace {

class CscrOperator final : public StoredOperator {
 public:
  CscrOperator(Index all_rows, const Array<Column>& list, const CsrStorage& a)
      : StoredOperator(a.context, all_rows, a.columns, a.values, a.value_view()), listed(list), compact_(a) {}

  void multiply(const Queue& queue, const Product& product) const override {
    if (product.weights == nullptr) {
      update(queue, product.without_dot());
    } else {  // a smoother's step changes the rows that are not stored too
      const Scratch::Loan image = scratch_.borrow(rows, format, product.count);
      update(queue, plain_product(image, product));
      finish_product(queue, product, image);
    }
    take_dot(queue, product);
  }

  const Array<Column> listed;

 private:
  void update(const Queue& queue, Product step) const {
    const bool keeps_y = step.z == step.y.data && step.beta.is_constant() && step.beta.constant == Cell{1, 0};
    if (!keeps_y)
      arch::multiply(queue, BandedView{.rows = rows, .columns = columns, .format = format},
                     step);  // y = beta z

    step.z = step.y.data;
    step.beta = Factor::of(1);
    step.y.size = compact_.rows;
    step.row_map = listed;
    arch::multiply(queue, compact_.view(), step);
  }

  Expansion expand() const override {
    const IndexArray offsets(context, rows + 1, compact_.nonzeros);
    for_each(context, rows + 1, arch::SpreadOffsets{offsets.slots(), compact_.view(), listed});
    return {
        {context, format, rows, columns, compact_.nonzeros, offsets.wide, offsets.buffer, compact_.indices}};
  }

  CsrStorage compact_;
  Scratch scratch_{context};
};

std::shared_ptr<Operator> without_empty_rows(const CsrStorage& a) {
  const Array<Column> listed = arch::filled_rows(a.context, a.view().offsets, a.rows);
  return std::make_shared<CscrOperator>(a.rows, listed,
                                        arch::select_rows(a, {listed.data(), false}, listed.size()));
}

}  // namespace
}  // namespace detail

template <detail::ArithmeticEntry T>
SparseMatrixCSCR<T>::SparseMatrixCSCR(const SparseMatrixCSR<T>& a)
    : detail::SparseMatrix<T>(detail::without_empty_rows(detail::Containers::storage(a))) {}

template <detail::ArithmeticEntry T>
std::vector<Index> SparseMatrixCSCR<T>::stored_rows() const {
  const std::vector<detail::Column> listed =
      static_cast<const detail::CscrOperator&>(*this->body()).listed.to_vector();
  return {listed.begin(), listed.end()};
}

template class SparseMatrixCSCR<float>;
template class SparseMatrixCSCR<double>;
template class SparseMatrixCSCR<std::complex<float>>;
template class SparseMatrixCSCR<std::complex<double>>;

}  // namespace lafem
