#include <lafem/container/cholesky_qr.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/multi_vector.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

using detail::fail;
using detail::VectorEntry;

namespace {

/// Whole blocks of Fixed16, which also starts every vector on a cache line.
Index stride_for(Index size) { return detail::round_up(detail::larger<Index>(size, 1), detail::fixed_block); }

template <class T>
std::vector<DenseVector<T>> allocate(const Context& context, Index size, Index count) {
  detail::entry_count("a MultiVector", size, count);
  const DenseVector<T> all(context, stride_for(size) * count);
  std::vector<DenseVector<T>> vectors;
  vectors.reserve(count);
  for (Index j = 0; j < count; ++j)
    vectors.push_back(detail::Containers::cut(all, j * stride_for(size), size));
  return vectors;
}

template <class T>
const DenseVector<T>& first_of(const std::vector<std::reference_wrapper<DenseVector<T>>>& vectors) {
  if (vectors.empty()) fail("MultiVector: the list of vectors is empty");
  return vectors[0];
}

template <class T>
std::vector<DenseVector<T>> shared(const std::vector<std::reference_wrapper<DenseVector<T>>>& vectors) {
  std::vector<DenseVector<T>> views;
  views.reserve(vectors.size());
  for (DenseVector<T>& vector : vectors) {
    detail::common_device("MultiVector", first_of(vectors).context(), vector.context());
    views.push_back(vector.range(0, vector.size()));
  }
  return views;
}

template <class T>
std::vector<detail::VectorView> views_of(const std::vector<DenseVector<T>>& vectors) {
  std::vector<detail::VectorView> views;
  views.reserve(vectors.size());
  for (const DenseVector<T>& vector : vectors) views.push_back(detail::view_of(vector));
  return views;
}

/// The relative error of an entry as it is stored.
template <class T>
constexpr double storage_roundoff() {
  if constexpr (detail::is_fixed<T>) return 0x1p-15;
  else if constexpr (sizeof(T) == 2) return detail::is_same<T, Half> ? 0x1p-11 : 0x1p-8;
  else return detail::is_same<T, Number<T>> ? 0x1p-53 : 0x1p-24;
}

}  // namespace

template <VectorEntry T>
MultiVector<T>::MultiVector(const Context& context, Index size, std::vector<DenseVector<T>> vectors,
                            Index stride)
    : vectors_(std::move(vectors)),
      list_(context, detail::format_of<T>, size, views_of(vectors_)),
      stride_(stride) {}

template <VectorEntry T>
MultiVector<T>::MultiVector(const Context& context, Index size, Index count)
    : MultiVector(context, size, allocate<T>(context, size, count), stride_for(size)) {}

template <VectorEntry T>
MultiVector<T>::MultiVector(const std::vector<std::reference_wrapper<DenseVector<T>>>& vectors)
    : MultiVector(first_of(vectors).context(), first_of(vectors).size(), shared(vectors), 0) {}

template <VectorEntry T>
MultiVector<T> MultiVector<T>::clone() const {
  MultiVector copy(context(), size(), count());
  for (Index j = 0; j < count(); ++j) copy.vectors_[j].copy(vectors_[j]);
  return copy;
}

template <VectorEntry T>
DenseVector<T> MultiVector<T>::share(Index j) const {
  if (j < 0 || j >= count()) fail("vector: {} is outside a MultiVector of {}", j, count());
  return detail::Containers::cut(vectors_[j], 0, size());
}

template <VectorEntry T>
MultiVector<T> MultiVector<T>::slice(Index first, Index count) const {
  if (first < 0 || count < 0 || count > this->count() - first)
    fail("vectors: {} from {} on do not lie in a MultiVector of {}", count, first, this->count());
  std::vector<DenseVector<T>> some;
  for (Index j = first; j < first + count; ++j) some.push_back(share(j));
  return {context(), size(), std::move(some), stride_};
}

template <VectorEntry T>
template <std::same_as<T> U>
DenseMatrix<U> MultiVector<T>::matrix() {
  if (stride_ == 0)
    fail("matrix: the MultiVector is made of separate vectors; clone() gives one in one piece");
  return detail::Containers::matrix<U>(
      context(), count() > 0 ? detail::Containers::buffer(vectors_[0]) : detail::Buffer(), size(), count(),
      stride_);
}

template <VectorEntry T>
Orthonormalization<Number<T>> MultiVector<T>::orthonormalize() {
  // On a copy in double precision, so that the result is rounded once and dependent vectors are kept.
  MultiVector<Number<T>> work(context(), size(), count());
  for (Index j = 0; j < count(); ++j) work.vector(j).copy(vectors_[j]);
  Orthonormalization<Number<T>> outcome = detail::cholesky_qr(work, storage_roundoff<T>());
  for (Index j = 0; j < outcome.rank; ++j) vectors_[j].copy(work.vector(j));
  return outcome;
}

template class MultiVector<Fixed16>;
template class MultiVector<ComplexFixed16>;
template class MultiVector<Half>;
template class MultiVector<BFloat16>;
template class MultiVector<float>;
template class MultiVector<double>;
template class MultiVector<std::complex<float>>;
template class MultiVector<std::complex<double>>;

template DenseMatrix<Half> MultiVector<Half>::matrix();
template DenseMatrix<BFloat16> MultiVector<BFloat16>::matrix();
template DenseMatrix<float> MultiVector<float>::matrix();
template DenseMatrix<double> MultiVector<double>::matrix();
template DenseMatrix<std::complex<float>> MultiVector<std::complex<float>>::matrix();
template DenseMatrix<std::complex<double>> MultiVector<std::complex<double>>::matrix();

}  // namespace lafem
