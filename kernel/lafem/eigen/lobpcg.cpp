#include <lafem/arch/engine/array.hpp>
#include <lafem/eigen/lobpcg.hpp>
#include <lafem/eigen/rayleigh_ritz.hpp>
#include <lafem/solver/measure.hpp>
#include <lafem/util/parallel.hpp>

#include <algorithm>
#include <numeric>

namespace lafem::detail {
namespace {

/// The exact vector, once rounded, has a residual of about 3 roundings of its product with the rows' sizes.
/// The recurrences for K X and M X lose about one digit more.
constexpr double floor_of_rounding = 32 * 0x1p-53;

template <class V>
ColumnsView columns_in(const MultiVector<V>& x, Index first, Index count) {
  return {view_of(x.vector(first)), static_cast<int>(count)};
}

/// Ranks may differ in the last bits or the signs of what LAPACK gives them, so the first decides.
template <class V>
DenseMatrix<V> as_on_first(const Context& context, const DenseMatrix<V>& own) {
  std::vector<V> entries = own.to_vector();
  broadcast_all(context, entries);
  return {context, own.rows(), std::ssize(entries) / larger<Index>(own.rows(), 1), entries};
}

}  // namespace

template <class V>
Lobpcg<V>::Lobpcg(const Eigenproblem& problem, int block)
    : problem_(problem),
      context_(problem.stiffness.context),
      block_(block),
      basis_(context_, problem.stiffness.size, 3 * block),
      spare_(context_, problem.stiffness.size, 3 * block) {}

template <class V>
void Lobpcg<V>::multiply(Index first, Index count) {
  if (count == 0) return;
  const ColumnsView x = columns_in(basis_.s, first, count);
  const ColumnsView mx = columns_in(basis_.ms, first, count);
  problem_.multiply_by_mass(mx, x);
  if (inverse_ != nullptr) inverse_->solve(columns_in(basis_.as, first, count), mx);
  else problem_.multiply_by_stiffness(columns_in(basis_.as, first, count), x);
}

/// X^H Y of the first so many vectors, which is Hermitian. It is on the host.
template <class V>
DenseMatrix<V> Lobpcg<V>::gram(const MultiVector<V>& x, const MultiVector<V>& y, Index count) const {
  DenseMatrix<V> products(context_, count, count, uninitialized);
  x.vectors(0, count).hermitian_dot(products, y.vectors(0, count));
  return products.clone(Context(Backend::generic));
}

/// The places of the rising values to keep.
template <class V>
std::vector<Index> Lobpcg<V>::most_wanted(const std::vector<double>& values) const {
  std::vector<Index> places(values.size());
  std::iota(places.begin(), places.end(), 0);
  if (inverse_ != nullptr)
    std::ranges::stable_sort(places, {}, [&](Index j) { return -std::abs(values[j]); });
  places.resize(smaller<std::size_t>(places.size(), block_));
  return places;
}

/// The Rayleigh-Ritz step on the first `count` vectors of the basis. P becomes what the `changing` vectors of
/// X have gained from the vectors behind X.
template <class V>
void Lobpcg<V>::extract(Index count, const std::vector<int>& changing) {
  const DenseMatrix<V> g = gram(basis_.s, basis_.ms, count);
  const DenseMatrix<V> h = gram(inverse_ != nullptr ? basis_.ms : basis_.s, basis_.as, count);
  std::optional<OneThread> alone(std::in_place);  // so that LAPACK's bits do not depend on the threads
  const DenseEigenpairs<V> ritz =
      inverse_ != nullptr ? ritz_pairs(h, g) : lowest_ritz_pairs(h, g, block_, problem_.typical_value);
  const std::vector<Index> wanted = most_wanted(ritz.values);
  const DenseMatrix<V> x = columns_of(ritz.vectors, wanted);

  std::vector<Index> moving;
  std::ranges::copy_if(changing, std::back_inserter(moving), [&](int j) { return j < x.columns(); });
  DenseMatrix<V> gains = columns_of(x, moving);
  gains.block(0, 0, std::ssize(pairs_), gains.columns()).fill(0.0);
  const DenseMatrix<V> p = complement(std::move(gains), x, g);
  alone.reset();

  DenseMatrix<V> both(x.context(), count, x.columns() + p.columns(), uninitialized);
  both.block(0, 0, count, x.columns()).copy(x);
  both.block(0, x.columns(), count, p.columns()).copy(p);
  const DenseMatrix<V> coefficients = as_on_first(context_, both);
  for (MultiVector<V>* const part : {&basis_.s, &basis_.as, &basis_.ms}) {
    spare_.vectors(0, coefficients.columns()).combine(part->vectors(0, count), coefficients);
    std::swap(*part, spare_);
  }
  pairs_.clear();
  for (const Index j : wanted) pairs_.push_back({ritz.values[j], 0, 0});
  broadcast_all(context_, pairs_);
  changes_ = coefficients.columns() - std::ssize(pairs_);
  measure();
}

/// Leaves the residuals in `spare_`.
template <class V>
void Lobpcg<V>::measure() {
  struct Norms {
    Cell residual;
    Cell mass;
    Cell terms;
  };
  const Queue queue = Queue::own_kernels(context_);
  const Array<Norms> queued(context_, std::ssize(pairs_));
  for (Index j = 0; j < queued.size(); ++j) {
    DenseVector<V> residual = spare_.vector(j);
    residual.copy(basis_.as.vector(j));
    residual.axpy((inverse_ != nullptr ? basis_.s : basis_.ms).vector(j), -pairs_[j].value);
    arch::norm2(queue, &queued[j].residual, view_of(residual));
    arch::norm2(queue, &queued[j].mass, view_of(basis_.ms.vector(j)));
    run<arch::WeightedNorm>(context_, problem_.row_sizes, view_of(basis_.s.vector(j)), &queued[j].terms);
  }

  double largest = 0;
  for (const RitzPair& pair : pairs_) largest = larger(largest, std::abs(pair.value));
  residual_norms_.clear();
  for (const auto& [residual, mass, terms] : queued.to_vector()) {
    RitzPair& pair = pairs_[residual_norms_.size()];
    const double noise = floor_of_rounding * (terms.re / mass.re + std::abs(pair.value));
    const double size = std::abs(pair.value) > noise ? std::abs(pair.value)
                                                     : (largest > noise ? largest : problem_.typical_value);
    pair.residual = residual.re / mass.re / size;
    pair.floor = noise / size;
    residual_norms_.push_back(residual.re);
  }
}

template <class V>
void Lobpcg<V>::restart() {
  // Twice the block of random vectors has its full rank even where they nearly fill the space.
  const Index known = std::ssize(pairs_);
  const Index count = known < block_ ? 2 * block_ : block_;
  for (Index j = known; j < count; ++j) basis_.s.vector(j).fill_random(j + 2);
  problem_.constrain(columns_in(basis_.s, 0, count));
  multiply(0, count);
  extract(count, {});
}

template <class V>
void Lobpcg<V>::take_images_of(const Lobpcg& other) {
  const Index count = smaller<Index>(block_, std::ssize(other.pairs_));
  for (Index j = 0; j < count; ++j)
    basis_.s.vector(j).scale(other.basis_.as.vector(j), 1 / other.pairs_[j].value);
  multiply(0, count);
  extract(count, {});
}

template <class V>
void Lobpcg<V>::verify() {
  multiply(0, std::ssize(pairs_));
  measure();
}

template <class V>
void Lobpcg<V>::step(const ShiftedInverse& preconditioner, const std::vector<int>& active) {
  const Index known = std::ssize(pairs_) + changes_;
  const Index count = std::ssize(active);
  for (Index k = 0; k < count; ++k)  // to norm 1, which any precision holds
    spare_.vector(k).scale(spare_.vector(active[k]),
                           residual_norms_[active[k]] > 0 ? 1 / residual_norms_[active[k]] : 0);
  MultiVector<V> w = basis_.s.vectors(known, count);
  if (inverse_ == nullptr) preconditioner.apply(columns_in(w, 0, count), columns_in(spare_, 0, count));
  for (Index k = 0; inverse_ != nullptr && k < count; ++k) w.vector(k).copy(spare_.vector(k));
  DenseMatrix<V> overlaps(context_, known, count, uninitialized);
  basis_.ms.vectors(0, known).dot(overlaps, w);
  overlaps.scale(overlaps, -1.0);
  w.axpy(basis_.s.vectors(0, known), overlaps);
  problem_.constrain(columns_in(basis_.s, known, count));  // what is left may be no more than rounding errors

  multiply(known, count);
  extract(known + count, active);
}

template class Lobpcg<double>;
template class Lobpcg<std::complex<double>>;

}  // namespace lafem::detail
