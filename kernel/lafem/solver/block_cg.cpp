#include <lafem/solver/block_cg.hpp>
#include <lafem/solver/dense_inverse.hpp>

namespace lafem::detail {

BlockCg::BlockCg(std::shared_ptr<const Operator> a, Inverse m, int count)
    : a_(std::move(a)),
      m_(std::move(m)),
      context_(a_->context),
      x_(context_, m_->size, m_->format, count),
      qr_(context_, m_->size, m_->format, 2 * count),
      q_(qr_[0], count),
      r_(qr_[count], count),
      p_(context_, m_->size, m_->format, count),
      z_(context_, m_->size, m_->format, count),
      x_list_(x_.list(context_)),
      qr_list_(qr_.list(context_)),
      q_list_(q_.list(context_)),
      r_list_(r_.list(context_)),
      p_list_(p_.list(context_)),
      z_list_(z_.list(context_)),
      small_(context_, 2 * count * count) {
  m_->reserve(count);
}

BlockCg::Small BlockCg::gram(const VectorList& x, const VectorList& y, bool hermitian) const {
  const MatrixView g =
      MatrixView::packed(small_.data(), count(), std::ssize(y.vectors), wide_format(x.format));
  block_dot({context_, g}, x, y, hermitian);
  Small entries = small_.to_vector();
  const auto* const reals = reinterpret_cast<const double*>(entries.data());
  for (Index k = g.size() - 1; g.format == Format::float64 && k >= 0; --k) entries[k] = {reals[k], 0};
  return entries;
}

void BlockCg::add(const VectorList& y, const VectorList& x, const Small& c) const {
  const MatrixView coefficients = MatrixView::packed(small_.data(), count(), count(), wide_format(x.format));
  std::vector<double> parts;
  for (const Cell& entry : c) {
    parts.push_back(entry.re);
    if (is_complex_format(x.format)) parts.push_back(entry.im);
  }
  device_of(context_)->copy(coefficients.data, parts.data(), coefficients.bytes());
  block_axpy(y, &y, x, {context_, coefficients}, {});
}

BlockCg::Small BlockCg::times_inverse(const Cell* right, double sign) const {
  const int n = count();
  Small product(inverse_.size());
  for (int k = 0; k < n * n; ++k) {
    for (int i = 0; i < n; ++i) product[k] += sign * (inverse_[k % n + i * n] * right[i + k / n * n]);
  }
  return product;
}

std::vector<double> BlockCg::step() {
  const int n = count();
  m_->apply(context_, z_, r_);
  if (has_directions_) add(z_list_, p_list_, times_inverse(gram(q_list_, z_list_).data(), -1));
  std::swap(p_, z_);
  std::swap(p_list_, z_list_);
  has_directions_ = true;

  a_->multiply(context_, product_of(q_, p_));
  const Small products = gram(p_list_, qr_list_);
  for (int j = 0; j < n; ++j) {
    if (!(products[j + j * n].re >= 0)) return {};
  }
  inverse_ = generalised_inverse(Small(products.begin(), products.begin() + n * n), n,
                                 r_.format == wide_format(r_.format) ? 1e-12 : 1e-5);
  add(x_list_, p_list_, times_inverse(products.data() + n * n, 1));
  add(r_list_, q_list_, times_inverse(products.data() + n * n, -1));

  const Small norms = gram(r_list_, r_list_, true);
  std::vector<double> squares(n);
  for (int j = 0; j < n; ++j) squares[j] = norms[j + j * n].re;
  return squares;
}

}  // namespace lafem::detail
