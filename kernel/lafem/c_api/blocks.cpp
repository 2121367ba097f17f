#include <lafem/c_api/handles.hpp>

using namespace lafem;
using namespace lafem::detail::c;

namespace {

template <class T>
MultiVector<T> several(lafem_vector* const* vectors, Index count) {
  std::vector<std::reference_wrapper<DenseVector<T>>> each;
  for (lafem_vector* const x : span_of(vectors, count)) each.emplace_back(as<T>(x));
  return MultiVector<T>(each);
}

/// Calls body(X, T{}) with the vectors in the format of the first.
template <class Body>
int with_several(lafem_vector* const* vectors, Index count, const Body& body) {
  return guarded([&] {
    if (count < 1) detail::fail("a block operation takes at least one vector, not {}", count);
    return with(need(vectors),
                [&]<class T>(auto& /*first*/, T tag) { body(several<T>(vectors, count), tag); });
  });
}

}  // namespace

int lafem_block_axpy(lafem_vector* const* y, int64_t n, lafem_vector* const* x, int64_t m,
                     const lafem_matrix* a) {
  return with_several(y, n, [&]<class T>(MultiVector<T> self, T) {
    self.axpy(several<T>(x, m), holding<DenseMatrix<Number<T>>>(a, "A"));
  });
}

int lafem_block_combine(lafem_vector* const* y, int64_t n, lafem_vector* const* x, int64_t m,
                        const lafem_matrix* a) {
  return with_several(y, n, [&]<class T>(MultiVector<T> self, T) {
    self.combine(several<T>(x, m), holding<DenseMatrix<Number<T>>>(a, "A"));
  });
}

int lafem_block_dot(lafem_matrix* g, lafem_vector* const* x, int64_t m, lafem_vector* const* y, int64_t n) {
  return with_several(x, m, [&]<class T>(const MultiVector<T>& self, T) {
    self.dot(holding<DenseMatrix<Number<T>>>(g, "G"), several<T>(y, n));
  });
}

int lafem_block_orthonormalize(int64_t* rank, lafem_vector* const* x, int64_t m) {
  return with_several(x, m, [&]<class T>(MultiVector<T> self, T) {
    int64_t& place = need(rank);
    place = self.orthonormalize().rank;
  });
}
