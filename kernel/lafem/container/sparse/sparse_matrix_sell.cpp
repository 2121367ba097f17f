#include <lafem/arch/sparse/sell.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/operator.hpp>
#include <lafem/container/sparse/sparse_matrix_sell.hpp>

namespace lafem {

namespace detail {
namespace {

class SellOperator final : public Operator {
 public:
  SellOperator(const CsrStorage& a, Format values)
      : Operator(a.context, a.format, a.rows, a.columns),
        sell_(std::make_unique<Sell>(std::make_shared<SellPattern>(a), a, values)) {}

  const SellView& view() const { return sell_->view(); }

  void set_values(const CsrStorage& a) {
    common_device("set_values", context, a.context);
    sell_->check_pattern("set_values", a);
    sell_ = std::make_unique<Sell>(sell_->pattern(), a, view().format);
    as_csr_.reset();
  }

  void multiply(const Queue& queue, const Product& product) const override {
    sell_->multiply(queue, product);
  }

  void multiply_transposed(const Queue& queue, const Product& product, bool conjugated) const override {
    auto lock = queue.device.lock_scratch(mutex_);
    if (!as_csr_) as_csr_ = std::make_unique<BlockCsrOperator>(sell_->to_csr().in_format(format));
    lock.unlock();
    as_csr_->multiply_transposed(queue, product, conjugated);
  }

  /// New values come in new arrays, which a graph would miss.
  bool can_record() const override { return false; }

  std::optional<CsrStorage> entries() const override { return sell_->to_csr().in_format(format); }

 private:
  std::unique_ptr<Sell> sell_;
  mutable std::recursive_mutex mutex_;
  mutable std::unique_ptr<BlockCsrOperator> as_csr_;
};

SellOperator& sell_of(const std::shared_ptr<Operator>& body) { return static_cast<SellOperator&>(*body); }

}  // namespace
}  // namespace detail

using detail::ArithmeticEntry;

template <ArithmeticEntry T>
SparseMatrixSELL<T>::SparseMatrixSELL(const SparseMatrixCSR<T>& a, Format values)
    : detail::SparseMatrix<T>(
          std::make_shared<detail::SellOperator>(detail::Containers::storage(a), values)) {}

template <ArithmeticEntry T>
Format SparseMatrixSELL<T>::value_format() const {
  return detail::sell_of(this->body()).view().format;
}

template <ArithmeticEntry T>
Index SparseMatrixSELL<T>::nonzeros() const {
  return detail::sell_of(this->body()).view().nonzeros;
}

template <ArithmeticEntry T>
Index SparseMatrixSELL<T>::bytes() const {
  return detail::sell_of(this->body()).view().bytes;
}

template <ArithmeticEntry T>
void SparseMatrixSELL<T>::set_values(const SparseMatrixCSR<T>& a) {
  detail::sell_of(this->body()).set_values(detail::Containers::storage(a));
}

template class SparseMatrixSELL<float>;
template class SparseMatrixSELL<double>;
template class SparseMatrixSELL<std::complex<float>>;
template class SparseMatrixSELL<std::complex<double>>;

}  // namespace lafem
